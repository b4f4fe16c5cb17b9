// flags: -Djava.vm.name=x -Djava.vm.version=x -Djava.vm.specification.version=x -Djava.vm.info=x -Djdk.debug=x -Djdk.boot.class.path.append=x -Djdk.module.addopens.0=java.base/java.lang=ALL-UNNAMED -Dsun.boot.library.path=x -Djava.library.path=x
/** -D does not replace the properties that the VM sets, nor those that carry module options. */
public class ReadOnlyProperties {
    public static void main(String[] arguments) {
        for (String name : new String[] {"java.vm.name", "java.vm.version", "java.vm.specification.version",
                "java.vm.info", "jdk.debug", "sun.boot.library.path", "java.library.path"}) {
            System.out.println(name + " overridden: " + System.getProperty(name).equals("x"));
        }
        System.out.println("appended: " + System.getProperty("sun.boot.library.path").endsWith("/lib:x"));
        System.out.println("opened: " + Object.class.getModule().isOpen("java.lang", ReadOnlyProperties.class.getModule()));
    }
}
