package support;

import java.util.HashMap;
import java.util.Map;

/** Defines the classes that were added to it on demand, in preference to those of its parent. */
public final class MemoryLoader extends ClassLoader {
    private final Map<String, byte[]> classFiles = new HashMap<>();

    public MemoryLoader(String name, ClassLoader parent, ClassBuilder... builders) {
        super(name, parent);
        add(builders);
    }

    public MemoryLoader(ClassBuilder... builders) {
        this("main", getSystemClassLoader(), builders);
    }

    public MemoryLoader add(ClassBuilder... builders) {
        for (ClassBuilder builder : builders) classFiles.put(builder.name.replace('/', '.'), builder.writer.toByteArray());
        return this;
    }

    public Class<?> define(String name, ClassBuilder builder) {
        byte[] bytes = builder.writer.toByteArray();
        return defineClass(name, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] bytes = classFiles.get(name);
        if (bytes == null) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length);
    }
}
