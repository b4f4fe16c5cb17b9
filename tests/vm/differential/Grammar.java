import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules of grammar.txt, which describes their form, and the classes that its dispatch feature uses. */
final class Grammar {
  private static final Pattern RULE = Pattern.compile("(?:(\\d+) x )?(.+?)(?: over (.+?))? := (.*)");

  final List<String> features = new ArrayList<>();
  final String hierarchy;
  private final Map<String, List<String>> typeLists = new HashMap<>();
  private final Map<String, Map<String, List<String>>> rules = new HashMap<>();

  Grammar(Path directory) throws IOException {
    hierarchy = Files.readString(directory.resolve("hierarchy.txt"));
    for (String line : Files.readAllLines(directory.resolve("grammar.txt"))) {
      if (line.startsWith("[")) {
        features.add(line.substring(1, line.length() - 1));
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        Matcher rule = RULE.matcher(line);
        if (!rule.matches()) throw new IOException("grammar.txt: invalid rule syntax: " + line);
        if (features.isEmpty()) typeLists.put(rule.group(2), expandTypeLists(rule.group(4)));
        else addRule(rule);
      }
    }
  }

  /** Returns the expansions of symbol by feature, each repeated according to its weight. */
  Map<String, List<String>> getRules(String symbol) {
    return rules.getOrDefault(symbol, Map.of());
  }

  private void addRule(Matcher rule) {
    int weight = rule.group(1) == null ? 1 : Integer.parseInt(rule.group(1));
    for (String symbol : expandTypeLists(rule.group(2))) {
      List<String> texts = rules.computeIfAbsent(symbol, key -> new LinkedHashMap<>())
          .computeIfAbsent(features.get(features.size() - 1), key -> new ArrayList<>());
      for (String type : rule.group(3) == null ? List.of(getLastWord(symbol)) : expandTypeLists(rule.group(3))) {
        String text = rule.group(4).replace("$T", type).replace("$E", type.replace("[]", ""))
            .replace("$U", Character.toUpperCase(type.charAt(0)) + type.substring(1));
        texts.addAll(Collections.nCopies(weight, text));
      }
    }
  }

  private List<String> expandTypeLists(String list) {
    List<String> names = new ArrayList<>();
    for (String name : list.split(", ")) {
      String lastWord = getLastWord(name);
      for (String type : typeLists.getOrDefault(lastWord, List.of(lastWord))) names.add(name.replace(lastWord, type));
    }
    return names;
  }

  private static String getLastWord(String words) {
    return words.substring(words.lastIndexOf(' ') + 1);
  }
}
