<%-- Replaces one of 100,000 shopping carts and renders it, so each request creates short- and long-lived objects. --%>
<%@ page session="false" import="java.util.*, java.util.concurrent.*" %>
<%! private final Map<Integer, List<String>> carts = new ConcurrentHashMap<>(); %>
<%
    Random random = ThreadLocalRandom.current();
    List<String> cart = new ArrayList<>();
    while (cart.size() < 10) cart.add("article " + random.nextInt(1_000_000));
    carts.put(random.nextInt(100_000), cart);
%>
<!DOCTYPE html>
<title>Cart</title>
<ul>
<% for (String article : cart) { %><li><%= article %></li><% } %>
</ul>
