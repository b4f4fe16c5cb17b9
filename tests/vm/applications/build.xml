<project default="all">
  <target name="all">
    <echo message="Ant on ${java.vm.name}"/>
    <mkdir dir="classes"/>
    <javac srcdir="src/main/java:src/test/java" destdir="classes" classpath="${junit}" includeantruntime="false"/>
    <jar destfile="primes.jar" basedir="classes">
      <manifest><attribute name="Main-Class" value="Primes"/></manifest>
    </jar>
    <java jar="primes.jar" fork="true" failonerror="true"/>
    <java classname="org.junit.runner.JUnitCore" classpath="primes.jar:${junit}" fork="true" failonerror="true">
      <arg value="PrimesTest"/>
    </java>
  </target>
</project>
