#!/usr/bin/env bash
# Serves index.jsp at http://127.0.0.1:PORT/tessera-lab/ from a temporary instance of Debian's Tomcat.
# Usage: start.sh PORT
set -euo pipefail
port=$1
here=$(dirname "$0")
export CATALINA_BASE
CATALINA_BASE=$(mktemp -d)
trap 'rm -rf "$CATALINA_BASE"' EXIT
trap exit TERM # runs once Tomcat has exited
cp -r /usr/share/tomcat10/skel/conf "$CATALINA_BASE"
mkdir -p "$CATALINA_BASE"/{logs,temp,webapps/tessera-lab}
cp "$here/server.xml" "$CATALINA_BASE/conf"
cp "$here/index.jsp" "$CATALINA_BASE/webapps/tessera-lab"
CATALINA_OPTS="-Dhttp.port=$port -Dorg.apache.catalina.startup.EXIT_ON_INIT_FAILURE=true" \
  /usr/share/tomcat10/bin/catalina.sh run
