<?xml version="1.0" encoding="UTF-8"?>
<!-- Loopback only, with no shutdown port and no access log. -->
<Server port="-1">
  <Service name="Catalina">
    <Connector address="127.0.0.1" port="${http.port}" maxKeepAliveRequests="-1" />
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false" />
    </Engine>
  </Service>
</Server>
