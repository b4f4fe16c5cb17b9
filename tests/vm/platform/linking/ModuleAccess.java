// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.ClassBuilder.*;
import static support.Outcomes.*;

import java.lang.module.*;
import java.util.*;
import jdk.internal.org.objectweb.asm.Type;
import support.*;

/** The modules that a class loader may define, and readability and exports in resolution (JVMS 5.3.6, 5.4.4). */
public class ModuleAccess {
    static ModuleLayer.Controller defineModule(ClassLoader loader, String name, String packageName) {
        ModuleDescriptor descriptor = ModuleDescriptor.newModule(name).version("1.5").packages(Set.of(packageName)).build();
        ModuleReference reference = new ModuleReference(descriptor, null) {
            public ModuleReader open() { throw new UnsupportedOperationException(name + " has no content"); }
        };
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String key) { return Optional.of(reference).filter(unused -> key.equals(name)); }

            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(name));
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), unused -> loader);
    }

    static void printDefinition(ClassLoader loader, String name, String packageName) {
        System.out.println(name + " with " + packageName + ": " + describe(() -> defineModule(loader, name, packageName).layer()));
    }

    static void testDefinitions() {
        MemoryLoader loader = new MemoryLoader();
        loader.define(null, createClass("legacy/tool/A"));
        printDefinition(loader, "first", "first.api");
        printDefinition(loader, "first", "other");
        printDefinition(loader, "second", "first.api");
        printDefinition(loader, "second", "legacy.tool");
        printDefinition(loader, "second", "java");
        printDefinition(loader, "second", "java.plugin");
        printDefinition(loader, "second", "javax.plugin");
        printDefinition(loader, "java.base", "base");
        printDefinition(new MemoryLoader(), "first", "first.api");
    }

    enum Grant { NONE, OTHER_MODULE, THIS_MODULE }

    static void testAccess(boolean isUserNamed, boolean isTargetNamed, Grant reads, Grant exports) {
        MemoryLoader targetLoader = new MemoryLoader("target", null, createClass("q/Target"));
        MemoryLoader userLoader = new MemoryLoader("user", targetLoader, createClass("p/Subclass", "q/Target"),
                createClass("p/Main").addRunMethod(code -> code.visitLdcInsn(Type.getType("Lq/Target;"))));
        ModuleLayer.Controller userController = isUserNamed ? defineModule(userLoader, "user", "p") : null;
        ModuleLayer.Controller targetController = isTargetNamed ? defineModule(targetLoader, "target", "q") : null;
        Module user = isUserNamed ? userController.layer().findModule("user").get() : userLoader.getUnnamedModule();
        Module target = isTargetNamed ? targetController.layer().findModule("target").get() : targetLoader.getUnnamedModule();
        Module otherModule = new MemoryLoader().getUnnamedModule();
        if (isUserNamed) userController.addExports(user, "p", ModuleAccess.class.getModule());
        if (reads != Grant.NONE) userController.addReads(user, reads == Grant.THIS_MODULE ? target : otherModule);
        if (exports != Grant.NONE)
            targetController.addExports(target, "q", exports == Grant.THIS_MODULE ? user : otherModule);
        printOutcomes(user.getName() + " to " + target.getName() + ", reads " + reads + ", exports " + exports,
                () -> invokeRun(userLoader, "p.Main"));
        printOutcomes("  subclass", () -> userLoader.loadClass("p.Subclass").cast(null));
    }

    public static void main(String[] arguments) {
        testDefinitions();
        for (Grant grant : Grant.values()) {
            testAccess(true, false, grant, Grant.NONE);
            testAccess(false, true, Grant.NONE, grant);
            testAccess(true, true, grant, Grant.THIS_MODULE);
            testAccess(true, true, Grant.THIS_MODULE, grant);
        }
        MemoryLoader loader = new MemoryLoader(createClass("p/A"));
        ModuleLayer.Controller controller = defineModule(loader, "versioned", "p");
        controller.addExports(controller.layer().findModule("versioned").get(), "p", ModuleAccess.class.getModule());
        printOutcomes("cast", () -> (String) loader.loadClass("p.A").getConstructor().newInstance());
    }
}
