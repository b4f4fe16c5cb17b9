import java.io.ByteArrayOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.*;

/**
 * Builds class files that follow or break each rule of JVMS 4.1 to 4.10, and prints the outcome of loading and linking
 * each. A line has one outcome for each class file version, or for each element of another table.
 */
public class ClassFileRules {
    static final int PUBLIC = 1, PRIVATE = 2, PROTECTED = 4, STATIC = 8, FINAL = 0x10, SUPER = 0x20, NATIVE = 0x100,
            INTERFACE = 0x200, ABSTRACT = 0x400;
    static final int UTF8 = 1, INTEGER = 3, FLOAT = 4, LONG = 5, DOUBLE = 6, CLASS = 7, STRING = 8, FIELD_REF = 9,
            METHOD_REF = 10, INTERFACE_METHOD_REF = 11, NAME_AND_TYPE = 12, METHOD_HANDLE = 15, METHOD_TYPE = 16,
            DYNAMIC = 17, INVOKE_DYNAMIC = 18;
    static final int NOP = 0, ACONST_NULL = 1, ICONST_0 = 3, LCONST_0 = 9, FCONST_0 = 11, LDC_W = 19, LDC2_W = 20,
            ILOAD = 21, LLOAD = 22, ALOAD = 25, ALOAD_0 = 42, AALOAD = 50, BALOAD = 51, ISTORE = 54, LSTORE = 55,
            ASTORE = 58, POP = 87, POP2 = 88, DUP = 89, SWAP = 95, IINC = 132, IFEQ = 153, GOTO = 167, JSR = 168,
            RET = 169, TABLESWITCH = 170, LOOKUPSWITCH = 171, IRETURN = 172, ARETURN = 176, RETURN = 177,
            GETSTATIC = 178, GETFIELD = 180, PUTFIELD = 181, INVOKEVIRTUAL = 182, INVOKESPECIAL = 183,
            INVOKESTATIC = 184, INVOKEINTERFACE = 185, INVOKEDYNAMIC = 186, NEW = 187, NEWARRAY = 188, ANEWARRAY = 189,
            ARRAYLENGTH = 190, ATHROW = 191, CHECKCAST = 192, MONITORENTER = 194, WIDE = 196, MULTIANEWARRAY = 197,
            IFNULL = 198;
    static final int[] VERSIONS = {45, 47, 48, 49, 50, 51, 52, 53, 55, 59, 60, 61};
    static final String OBJECT = "java/lang/Object";

    /** Concatenates bytes: an Integer is one byte, and a byte[] stands for itself. */
    static byte[] concatBytes(Object... parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Object part : parts) {
            if (part instanceof Integer value) bytes.write(value);
            else bytes.writeBytes((byte[]) part);
        }
        return bytes.toByteArray();
    }

    static byte[] u2(int... values) {
        return concatBytes(Arrays.stream(values).mapToObj(value -> concatBytes(value >> 8, value)).toArray());
    }

    static byte[] u4(int... values) {
        return concatBytes(Arrays.stream(values).mapToObj(value -> u2(value >> 16, value)).toArray());
    }

    static byte[] encodeTable(byte[]... rows) { return concatBytes(u2(rows.length), concatBytes((Object[]) rows)); }

    /** A class file under construction. Each method that adds a constant returns its index as two bytes. */
    static class Builder {
        int major, minor, flags = PUBLIC | SUPER, poolCount = 1, maxStack = 4, maxLocals = 4;
        final ByteArrayOutputStream pool = new ByteArrayOutputStream();
        final Map<String, byte[]> indices = new HashMap<>();
        byte[] thisClass = addClass("Sample"), superClass = addClass(OBJECT);
        final List<byte[]> interfaces = new ArrayList<>(), fields = new ArrayList<>(), methods = new ArrayList<>(),
                attributes = new ArrayList<>(), handlers = new ArrayList<>();
        UnaryOperator<byte[]> editBytes = bytes -> bytes;

        Builder(int major) { this.major = major; }

        byte[] addEntry(int tag, Object... contents) {
            pool.writeBytes(concatBytes(tag, concatBytes(contents)));
            int index = poolCount;
            poolCount += tag == LONG || tag == DOUBLE ? 2 : 1;
            return u2(index);
        }
        /** Each character of `text` is one byte. */
        byte[] addUtf8(String text) {
            return indices.computeIfAbsent(text,
                    key -> addEntry(UTF8, u2(text.length()), text.getBytes(StandardCharsets.ISO_8859_1)));
        }
        byte[] addClass(String name) { return addEntry(CLASS, addUtf8(name)); }
        byte[] addNameAndType(String name, String descriptor) {
            return addEntry(NAME_AND_TYPE, addUtf8(name), addUtf8(descriptor));
        }
        byte[] addMember(int tag, String owner, String name, String descriptor) {
            return addEntry(tag, addClass(owner), addNameAndType(name, descriptor));
        }
        byte[] addHandle() { return addEntry(METHOD_HANDLE, 6, addMember(METHOD_REF, "Sample", "run", "()V")); }
        byte[] addDynamic(int tag, String name, String descriptor) {
            if (attributes.isEmpty()) addAttribute("BootstrapMethods", u2(1), addHandle(), u2(0));
            return addEntry(tag, u2(0), addNameAndType(name, descriptor));
        }
        /** A well-formed entry of the kind `tag`, or index 0 for tag 0. */
        byte[] addConstant(int tag) {
            return switch (tag) {
                case 0 -> u2(0);
                case UTF8 -> addUtf8("text");
                case INTEGER, FLOAT -> addEntry(tag, u4(7));
                case LONG, DOUBLE -> addEntry(tag, u4(0, 7));
                case CLASS -> addClass("java/lang/Error");
                case STRING, METHOD_TYPE -> addEntry(tag, addUtf8("()V"));
                case FIELD_REF -> addMember(tag, "Sample", "value", "I");
                case METHOD_REF, INTERFACE_METHOD_REF -> addMember(tag, "Sample", "run", "()V");
                case NAME_AND_TYPE -> addNameAndType("run", "()V");
                case METHOD_HANDLE -> addHandle();
                default -> addDynamic(tag, "name", tag == DYNAMIC ? "I" : "()V");
            };
        }

        byte[] encodeAttribute(String name, Object... contents) {
            return concatBytes(addUtf8(name), u4(concatBytes(contents).length), concatBytes(contents));
        }
        byte[] encodeCode(byte[] bytecode, byte[]... codeAttributes) {
            return encodeAttribute("Code", u2(maxStack, maxLocals), u4(bytecode.length), bytecode,
                    encodeTable(handlers.toArray(byte[][]::new)), encodeTable(codeAttributes));
        }
        byte[] encodeMember(int memberFlags, String name, String descriptor, byte[]... memberAttributes) {
            return concatBytes(u2(memberFlags), addUtf8(name), addUtf8(descriptor), encodeTable(memberAttributes));
        }
        byte[] encodeVariable(int start, int length, String name, String descriptor, int slot) {
            return concatBytes(u2(start, length), addUtf8(name), addUtf8(descriptor), u2(slot));
        }
        byte[] encodeFrames(byte[]... frames) { return encodeAttribute("StackMapTable", encodeTable(frames)); }

        void addAttribute(String name, Object... contents) { attributes.add(encodeAttribute(name, contents)); }
        void addField(int fieldFlags, String name, String descriptor, byte[]... fieldAttributes) {
            fields.add(encodeMember(fieldFlags, name, descriptor, fieldAttributes));
        }
        void addMethod(int methodFlags, String name, String descriptor, byte[]... methodAttributes) {
            methods.add(encodeMember(methodFlags, name, descriptor, methodAttributes));
        }
        /** Adds a method that has a Code attribute if and only if its flags require one. */
        void declareMethod(int methodFlags, String name, String descriptor) {
            maxLocals = 300;
            if ((methodFlags & (NATIVE | ABSTRACT)) != 0) addMethod(methodFlags, name, descriptor);
            else if (name.equals("<clinit>")) addMethod(methodFlags, name, descriptor, encodeCode(concatBytes(RETURN)));
            else addMethod(methodFlags, name, descriptor, encodeCode(concatBytes(ACONST_NULL, ATHROW)));
        }
        void addRun(byte[] bytecode, byte[]... codeAttributes) {
            addMethod(PUBLIC | STATIC, "run", "()V", encodeCode(bytecode, codeAttributes));
        }
        void addCode(Object... bytecode) { addRun(concatBytes(concatBytes(bytecode), RETURN)); }
        void addConstructor(byte[] bytecode, byte[]... codeAttributes) {
            addMethod(PUBLIC, "<init>", "()V", encodeCode(bytecode, codeAttributes));
        }
        byte[] encodeInit(String owner) {
            return concatBytes(INVOKESPECIAL, addMember(METHOD_REF, owner, "<init>", "()V"));
        }

        byte[] build() {
            byte[] tables = concatBytes(List.of(interfaces, fields, methods, attributes).stream()
                    .map(rows -> encodeTable(rows.toArray(byte[][]::new))).toArray());
            return editBytes.apply(concatBytes(u4(0xCAFEBABE), u2(minor, major, poolCount), pool.toByteArray(),
                u2(flags),
                    thisClass, superClass, tables));
        }
    }

    static class Loader extends ClassLoader {
        Class<?> defineClass(Builder builder) {
            byte[] bytes = builder.build();
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static char getOutcome(int version, Consumer<Builder> edit) {
        Builder builder = new Builder(version);
        edit.accept(builder);
        try {
            Loader loader = new Loader();
            Class.forName(loader.defineClass(builder).getName(), true, loader);
            return '.';
        } catch (LinkageError | ClassNotFoundException error) {
            return error.getClass().getSimpleName().charAt(0);
        }
    }

    static <T> void printOutcomes(String label, List<T> table, Function<T, Character> getOutcome) {
        StringBuilder outcomes = new StringBuilder();
        for (T element : table) outcomes.append(getOutcome.apply(element));
        System.out.println(outcomes + " " + label);
    }

    static void checkVersions(String label, Consumer<Builder> edit) {
        printOutcomes(label, Arrays.stream(VERSIONS).boxed().toList(), version -> getOutcome(version, edit));
    }

    static <T> void checkTable(String label, int version, List<T> table, BiConsumer<Builder, T> edit) {
        printOutcomes(label + ", version " + version, table,
                element -> getOutcome(version, builder -> edit.accept(builder, element)));
    }

    /** One outcome for each kind of constant, which `edit` gets the index of. */
    static void checkTags(String label, BiConsumer<Builder, byte[]> edit) {
        checkTable(label + " by tag", 61, List.of(0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15, 16, 17, 18),
                (builder, tag) -> edit.accept(builder, builder.addConstant(tag)));
    }

    static void checkHeader() {
        for (int minor : new int[] {0, 1, 3, 65535}) {
            printOutcomes("minor version " + minor + " by major version", List.of(0, 44, 45, 46, 55, 56, 60, 61, 62, 65535),
                    major -> getOutcome(major, b -> b.minor = minor));
        }
        checkVersions("method with code", b -> b.addCode());
        checkVersions("bad magic",
            b -> b.editBytes = bytes -> concatBytes(0, Arrays.copyOfRange(bytes, 1, bytes.length)));
        checkVersions("extra byte", b -> b.editBytes = bytes -> concatBytes(bytes, 0));
        checkVersions("missing byte", b -> b.editBytes = bytes -> Arrays.copyOf(bytes, bytes.length - 1));
        checkTable("this_class by index", 61, List.of(0, 1, 2, 99), (b, index) -> b.thisClass = u2(index));
        checkTags("super_class", (b, index) -> b.superClass = index);
        checkTags("interface", (b, index) -> b.interfaces.add(index));
        checkVersions("array as this_class", b -> b.thisClass = b.addClass("[LSample;"));
        checkVersions("array as super_class", b -> b.superClass = b.addClass("[I"));
        checkVersions("array as interface", b -> b.interfaces.add(b.addClass("[Ljava/lang/Runnable;")));
        checkVersions("duplicate interface", b -> {
            for (int count = 0; count < 2; count++) b.interfaces.add(b.addClass("java/lang/Runnable"));
        });
        checkVersions("interface with a superclass", b -> {
            b.flags = INTERFACE | ABSTRACT;
            b.superClass = b.addClass("java/lang/Number");
        });
        checkVersions("module-info", b -> {
            b.addEntry(19, b.addUtf8("module"));
            b.flags = 0x8000;
            b.superClass = u2(0);
        });
        checkVersions("ACC_MODULE without a superclass", b -> {
            b.flags = 0x8000;
            b.superClass = u2(0);
        });
    }

    static void checkConstantPool() {
        checkVersions("pool count 0", b -> b.poolCount = 0);
        checkVersions("Long in the last index", b -> { b.addConstant(LONG); b.poolCount--; });
        checkVersions("second index of a Long", b -> { b.addConstant(LONG); b.addEntry(STRING, u2(b.poolCount - 1)); });
        checkVersions("index past the pool", b -> b.addEntry(STRING, u2(999)));
        for (int tag : new int[] {0, 2, 13, 14, 19, 20, 21}) checkVersions("tag " + tag, b -> b.addEntry(tag, u2(1)));
        for (int tag = METHOD_HANDLE; tag <= INVOKE_DYNAMIC; tag++) {
            int entryTag = tag;
            checkVersions("tag " + tag, b -> b.addConstant(entryTag));
        }
        for (String hex : List.of("00", "80", "c080", "c181", "c2", "c241", "c280", "e08080", "e09fbf", "e0a080", "e0a0",
                "eda080", "eda080edb080", "efbfbf", "f0908080", "ff")) {
            byte[] text = HexFormat.of().parseHex(hex);
            checkVersions("Utf8 " + hex, b -> b.addEntry(UTF8, u2(text.length), text));
        }
        for (int tag : new int[] {CLASS, STRING, METHOD_TYPE}) checkTags("operand of tag " + tag, (b, index) -> b.addEntry(tag, index));
        checkTags("class of a Methodref", (b, index) -> b.addEntry(METHOD_REF, index, b.addConstant(NAME_AND_TYPE)));
        checkTags("name_and_type of a Methodref", (b, index) -> b.addEntry(METHOD_REF, b.thisClass, index));
        checkTags("name of a NameAndType", (b, index) -> b.addEntry(NAME_AND_TYPE, index, b.addUtf8("I")));
        for (int version : new int[] {51, 52}) {
            for (int tag = FIELD_REF; tag <= INTERFACE_METHOD_REF; tag++) {
                for (String name : List.of("run", "<init>", "<clinit>")) {
                    int memberTag = tag;
                    checkTable("MethodHandle of " + name + " with tag " + tag + " by kind", version,
                            List.of(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10), (b, kind) -> b.addEntry(METHOD_HANDLE, kind,
                                    b.addMember(memberTag, "Sample", name, memberTag == FIELD_REF ? "I" : "()V")));
                }
            }
        }
    }

    static void checkNames() {
        List<String> names = List.of("", "a", "a.b", "a;", "a[", "[a", "a/b", "a//b", "a-b", "a b", "1a", "a1", "$_", "<", "a>",
                "<a>", "<init>", "<clinit>", "(", "\u00c3\u00a9", "a/1");
        List<String> descriptors = List.of("", "I", "V", "X", "II", "[", "[V", "[[J", "L", "L;", "La", "La;", "La;;", "La.b;",
                "La//b;", "L[I;", "La-b;", "[L1a;", "L<a>;", "[".repeat(255) + "I", "[".repeat(256) + "I", "(", "()", "()V",
                "()I", "(I)V", "(V)V", "()VV", "()[V", "(La-b;)V", "()La-b;", "(L;)V", "(La)b;)V",
                "(" + "I".repeat(254) + ")V", "(" + "I".repeat(255) + ")V", "(" + "J".repeat(128) + ")V");
        checkTable("slash at an end of a class name", 61, List.of("/a", "a/", "[L/a;", "[La/;"), Builder::addClass);
        for (int version : new int[] {48, 49, 50, 51, 61}) {
            checkTable("class by name", version, names, Builder::addClass);
            checkTable("field by name", version, names, (b, name) -> b.addField(0, name, "I"));
            checkTable("method by name", version, names, (b, name) -> b.declareMethod(0, name, "()V"));
            checkTable("array class by descriptor", version, descriptors, (b, text) -> b.addClass("[" + text));
            checkTable("field by descriptor", version, descriptors, (b, text) -> b.addField(0, "value", text));
            checkTable("static method by descriptor", version, descriptors, (b, text) -> b.declareMethod(STATIC, "run", text));
            checkTable("<init> by descriptor", version, descriptors, (b, text) -> b.declareMethod(0, "<init>", text));
            checkTable("<clinit> by descriptor", version, descriptors, (b, text) -> b.declareMethod(STATIC, "<clinit>", text));
            for (String name : List.of("run", "<init>", "<clinit>")) {
                checkTable("NameAndType " + name + " by descriptor", version, descriptors, (b, text) -> b.addNameAndType(name, text));
            }
            for (String descriptor : List.of("I", "()V")) {
                checkTable("NameAndType " + descriptor + " by name", version, names, (b, name) -> b.addNameAndType(name, descriptor));
                for (int tag : new int[] {FIELD_REF, METHOD_REF, INTERFACE_METHOD_REF, DYNAMIC, INVOKE_DYNAMIC}) {
                    if (tag >= DYNAMIC && version < 61) continue;
                    checkTable("tag " + tag + " with " + descriptor + " by name", version, names, (b, name) -> {
                        if (tag >= DYNAMIC) b.addDynamic(tag, name, descriptor);
                        else b.addMember(tag, "Sample", name, descriptor);
                    });
                }
            }
        }
        checkTable("MethodType by descriptor", 61, descriptors, (b, text) -> b.addEntry(METHOD_TYPE, b.addUtf8(text)));
        for (String second : List.of("I", "J")) {
            checkVersions("fields of types I and " + second, b -> { b.addField(0, "a", "I"); b.addField(STATIC, "a", second); });
            checkVersions("methods that return I and " + second, b -> {
                b.declareMethod(0, "a", "()I");
                b.declareMethod(STATIC, "a", "()" + second);
            });
        }
    }

    /** Each line toggles each of the 16 bits of some flags in turn. */
    static void checkAccessFlags() {
        List<Integer> bits = new ArrayList<>(List.of(0));
        for (int shift = 0; shift < 16; shift++) bits.add(1 << shift);
        for (int version : new int[] {48, 49, 50, 51, 52, 53, 60, 61}) {
            for (int base : new int[] {0, ABSTRACT, INTERFACE | ABSTRACT}) {
                checkTable(String.format("class flags %x", base), version, bits, (b, bit) -> b.flags = base ^ bit);
                checkTable(String.format("inner class flags %x", base), version, bits,
                        (b, bit) -> b.addAttribute("InnerClasses", u2(1), b.addClass("Inner"), u2(0, 0, base ^ bit)));
            }
            for (int classFlags : new int[] {ABSTRACT, INTERFACE | ABSTRACT}) {
                String owner = classFlags == ABSTRACT ? "class" : "interface";
                for (int base : new int[] {PRIVATE, PUBLIC | STATIC | FINAL}) {
                    checkTable(String.format("%s field flags %x", owner, base), version, bits, (b, bit) -> {
                        b.flags = classFlags;
                        b.addField(base ^ bit, "value", "I");
                    });
                }
                Map<String, List<Integer>> methods = new TreeMap<>(Map.of("run", List.of(PRIVATE, PUBLIC, PUBLIC | ABSTRACT),
                        "<init>", List.of(PUBLIC), "<clinit>", List.of(STATIC)));
                methods.forEach((name, bases) -> bases.forEach(base ->
                        checkTable(String.format("%s %s flags %x", owner, name, base), version, bits, (b, bit) -> {
                            b.flags = classFlags;
                            b.declareMethod(base ^ bit, name, "()V");
                        })));
            }
        }
    }

    /** Each predefined attribute, at each location: once, twice, too long, too short and with arbitrary contents. */
    static void checkAttributeTables() {
        Map<String, Function<Builder, byte[]>> contents = new TreeMap<>();
        for (String name : List.of("Synthetic", "Deprecated", "SourceDebugExtension", "Unknown"))
            contents.put(name, b -> concatBytes());
        for (String name : List.of("StackMapTable", "Exceptions", "InnerClasses", "LineNumberTable", "LocalVariableTable",
                "LocalVariableTypeTable", "RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations", "BootstrapMethods",
                "RuntimeVisibleTypeAnnotations", "RuntimeInvisibleTypeAnnotations", "NestMembers", "Record",
                "PermittedSubclasses", "ModulePackages")) contents.put(name, b -> u2(0));
        for (String name : List.of("RuntimeVisibleParameterAnnotations", "RuntimeInvisibleParameterAnnotations",
                "MethodParameters")) contents.put(name, b -> concatBytes(0));
        for (String name : List.of("Signature", "SourceFile")) contents.put(name, b -> b.addUtf8("I"));
        contents.put("ConstantValue", b -> b.addConstant(INTEGER));
        contents.put("NestHost", b -> b.addClass("Host"));
        contents.put("EnclosingMethod", b -> concatBytes(b.addClass("Outer"), u2(0)));
        contents.put("AnnotationDefault", b -> concatBytes((int) 's', b.addUtf8("text")));
        contents.put("Code", b -> concatBytes(u2(0, 0), u4(1), RETURN, u2(0, 0)));

        Map<String, BiConsumer<Builder, byte[][]>> locations = new LinkedHashMap<>();
        locations.put("class", (b, table) -> b.attributes.addAll(List.of(table)));
        locations.put("field", (b, table) -> b.addField(0, "value", "I", table));
        locations.put("static field", (b, table) -> b.addField(STATIC, "value", "I", table));
        locations.put("method", (b, table) -> b.addMethod(NATIVE, "run", "()V", table));
        locations.put("Code", (b, table) -> b.addRun(concatBytes(RETURN), table));
        locations.put("component", (b, table) ->
                b.addAttribute("Record", u2(1), b.addUtf8("value"), b.addUtf8("I"), encodeTable(table)));

        List<Function<byte[], List<byte[]>>> variants = List.of(List::of, valid -> List.of(valid, valid),
                valid -> List.of(concatBytes(valid, 0)),
                    valid -> List.of(Arrays.copyOf(valid, Math.max(0, valid.length - 1))),
                valid -> List.of(u2(99, 99)));
        contents.forEach((name, getContents) -> locations.forEach((location, addTable) -> {
            StringBuilder line = new StringBuilder();
            for (Function<byte[], List<byte[]>> variant : variants) {
                for (int version : VERSIONS) {
                    line.append(getOutcome(version, b -> addTable.accept(b, variant.apply(getContents.apply(b)).stream()
                            .map(bytes -> b.encodeAttribute(name, bytes)).toArray(byte[][]::new))));
                }
                line.append(' ');
            }
            // The other locations accept everything.
            if (!line.toString().matches("[. ]*")) System.out.println(line + name + " on " + location);
        }));
    }

    static void checkAttributeContents() {
        checkTags("attribute name", (b, index) -> b.attributes.add(concatBytes(index, u4(0))));
        checkVersions("attribute length of 4 GB", b -> b.attributes.add(concatBytes(b.addUtf8("Unknown"), u4(-1))));
        for (String name : List.of("SourceFile", "Signature", "NestHost")) checkTags(name, (b, index) -> b.addAttribute(name, index));
        for (String name : List.of("NestMembers", "PermittedSubclasses")) checkTags(name, (b, index) -> b.addAttribute(name, u2(1), index));
        checkTags("EnclosingMethod class", (b, index) -> b.addAttribute("EnclosingMethod", index, u2(0)));
        checkTags("EnclosingMethod method", (b, index) -> b.addAttribute("EnclosingMethod", b.thisClass, index));
        checkTags("inner class", (b, index) -> b.addAttribute("InnerClasses", u2(1), index, b.thisClass, u2(0, 0)));
        checkTags("outer class", (b, index) -> b.addAttribute("InnerClasses", u2(1), b.thisClass, index, u2(0, 0)));
        checkTags("inner name", (b, index) -> b.addAttribute("InnerClasses", u2(1), b.thisClass, u2(0), index, u2(0)));
        checkTags("Exceptions", (b, index) -> b.addMethod(NATIVE, "run", "()V", b.encodeAttribute("Exceptions", u2(1), index)));
        checkTags("MethodParameters", (b, index) -> b.addMethod(NATIVE, "run", "(I)V", b.encodeAttribute("MethodParameters", 1, index, u2(0))));
        checkTags("component name", (b, index) -> b.addAttribute("Record", u2(1), index, b.addUtf8("I"), u2(0)));
        checkTags("bootstrap method", (b, index) -> {
            b.attributes.clear();
            b.addAttribute("BootstrapMethods", u2(1), index, u2(0));
        });
        checkTags("bootstrap argument", (b, index) -> {
            b.attributes.clear();
            b.addAttribute("BootstrapMethods", u2(1), b.addHandle(), u2(1), index);
        });
        for (String type : List.of("I", "Z", "J", "F", "D", "Ljava/lang/String;", "Ljava/lang/Object;", "[I")) {
            checkTags("ConstantValue of " + type, (b, index) -> b.addField(STATIC, "value", type, b.encodeAttribute("ConstantValue", index)));
        }
        checkVersions("no BootstrapMethods", b -> { b.addConstant(INVOKE_DYNAMIC); b.attributes.clear(); });
        checkVersions("bootstrap index out of range", b -> {
            b.addConstant(INVOKE_DYNAMIC);
            b.addEntry(INVOKE_DYNAMIC, u2(1), b.addConstant(NAME_AND_TYPE));
        });
        checkVersions("NestHost and NestMembers", b -> { b.addAttribute("NestHost", b.thisClass); b.addAttribute("NestMembers", u2(0)); });
        checkVersions("final and sealed", b -> { b.flags |= FINAL; b.addAttribute("PermittedSubclasses", u2(1), b.thisClass); });
        checkVersions("illegal component name", b -> b.addAttribute("Record", u2(1), b.addUtf8("a.b"), b.addUtf8("I"), u2(0)));
        checkVersions("illegal component descriptor", b -> b.addAttribute("Record", u2(1), b.addUtf8("a"), b.addUtf8("V"), u2(0)));
        checkVersions("its own outer class", b -> b.addAttribute("InnerClasses", u2(1), b.thisClass, b.thisClass, u2(0, 0)));
        checkVersions("array as outer class", b -> b.addAttribute("InnerClasses", u2(1), b.thisClass, b.addClass("[I"), u2(0, 0)));
        checkVersions("array as inner class", b -> b.addAttribute("InnerClasses", u2(1), b.addClass("[I"), b.thisClass, u2(0, 0)));
        for (int flags : new int[] {0, PUBLIC, 0x100}) {
            checkVersions("inner class again with flags " + flags,
                    b -> b.addAttribute("InnerClasses", u2(2), b.thisClass, u2(0, 0, 0), b.thisClass, u2(0, 0, flags)));
        }
    }

    static void checkCodeAttribute() {
        checkVersions("no Code", b -> b.addMethod(0, "run", "()V"));
        checkVersions("two Code",
            b -> b.addMethod(0, "run", "()V", b.encodeCode(concatBytes(RETURN)), b.encodeCode(concatBytes(RETURN))));
        checkVersions("native <clinit> with Code",
            b -> b.addMethod(STATIC | NATIVE, "<clinit>", "()V", b.encodeCode(concatBytes(RETURN))));
        checkVersions("Code with an extra byte", b -> b.addMethod(STATIC, "run", "()V", b.encodeAttribute("Code", u2(0, 0), u4(1), RETURN, u2(0, 0), 0)));
        checkVersions("empty code", b -> b.addRun(concatBytes()));
        checkTable("code by length", 61, List.of(65535, 65536), (b, length) -> b.addCode(new byte[length - 1]));
        checkTable("arguments by max_locals", 61, List.of(0, 2, 3), (b, maxLocals) -> {
            b.maxLocals = maxLocals;
            b.addMethod(0, "run", "(J)V", b.encodeCode(concatBytes(RETURN)));
        });
        int[][] ranges = {{0, 3, 4}, {0, 5, 4}, {0, 6, 4}, {3, 3, 4}, {3, 0, 4}, {1, 3, 4}, {0, 2, 4}, {0, 3, 1}, {0, 3, 5}, {0, 3, 3}};
        for (int[] range : ranges) {
            checkVersions("handler " + Arrays.toString(range), b -> addHandler(b, u2(range), u2(0)));
        }
        checkTags("catch_type", (b, index) -> addHandler(b, u2(0, 3, 4), index));
        checkVersions("catch_type String", b -> addHandler(b, u2(0, 3, 4), b.addClass("java/lang/String")));
        checkVersions("catch_type that is missing", b -> addHandler(b, u2(0, 3, 4), b.addClass("Missing")));
        checkVersions("handler with max_stack 0", b -> { b.maxStack = 0; addHandler(b, u2(0, 3, 4), u2(0)); });
        checkTable("line number by pc", 61, List.of(0, 1, 3, 4),
                (b, pc) -> b.addRun(concatBytes(GOTO, u2(3), RETURN), b.encodeFrames(concatBytes(3)),
                    b.encodeAttribute("LineNumberTable", u2(1, pc, 7))));

        Map<String, Function<Builder, byte[]>> variables = new LinkedHashMap<>();
        for (int[] row : new int[][] {{0, 2, 0}, {0, 2, 3}, {0, 2, 4}, {0, 3, 0}, {1, 0, 0}, {2, 0, 0}, {1, 65535, 0}}) {
            variables.put(Arrays.toString(row), b -> b.encodeVariable(row[0], row[1], "a", "I", row[2]));
        }
        variables.put("long in the last slot", b -> b.encodeVariable(0, 2, "a", "J", 3));
        variables.put("named a.b", b -> b.encodeVariable(0, 2, "a.b", "I", 0));
        variables.put("named a-b", b -> b.encodeVariable(0, 2, "a-b", "I", 0));
        variables.put("of type TT;", b -> b.encodeVariable(0, 2, "a", "TT;", 0));
        variables.put("with name index 0", b -> u2(0, 2, 0, 1, 0));
        variables.forEach((label, encodeRow) -> {
            Function<Builder, byte[]> encodeValid = b -> b.encodeAttribute("LocalVariableTable", u2(1), b.encodeVariable(0, 2, "a", "I", 0));
            for (String name : List.of("LocalVariableTable", "LocalVariableTypeTable")) {
                Function<Builder, byte[]> encodeTested = b -> b.encodeAttribute(name, u2(1), encodeRow.apply(b));
                checkVersions(name + " " + label, b -> b.addRun(concatBytes(NOP, RETURN), encodeTested.apply(b)));
                checkVersions(name + " " + label + " after a valid table",
                        b -> b.addRun(concatBytes(NOP, RETURN), encodeValid.apply(b), encodeTested.apply(b)));
            }
        });
        checkVersions("duplicate in LocalVariableTypeTable", b -> {
            byte[] row = b.encodeVariable(0, 1, "a", "I", 0);
            b.addRun(concatBytes(RETURN), b.encodeAttribute("LocalVariableTable", u2(1), row),
                b.encodeAttribute("LocalVariableTypeTable", u2(2), row, row));
        });
        checkVersions("local variable inside an instruction",
            b -> b.addRun(concatBytes(GOTO, u2(3), RETURN), b.encodeFrames(concatBytes(3)),
                b.encodeAttribute("LocalVariableTable", u2(1), b.encodeVariable(1, 1, "a", "I", 0))));
    }

    static void addHandler(Builder b, byte[] range, byte[] catchType) {
        b.handlers.add(concatBytes(range, catchType));
        b.addRun(concatBytes(GOTO, u2(3), RETURN, ATHROW),
            b.encodeFrames(concatBytes(3), concatBytes(64, 7, b.addClass("java/lang/Throwable"))));
    }

    static void checkStackMapTable() {
        checkVersions("empty StackMapTable", b -> b.addRun(concatBytes(RETURN), b.encodeAttribute("StackMapTable")));
        Map<String, byte[]> frames = new LinkedHashMap<>();
        frames.put("same", concatBytes(3));
        frames.put("at another instruction", concatBytes(0));
        frames.put("inside an instruction", concatBytes(1));
        frames.put("past the code", concatBytes(4));
        frames.put("of a reserved type", concatBytes(128));
        frames.put("of type 246", concatBytes(246, u2(3)));
        frames.put("that is truncated", concatBytes(251, 0));
        frames.put("that chops a missing local", concatBytes(250, u2(3)));
        frames.put("that appends top", concatBytes(252, u2(3), 0));
        frames.put("that appends int", concatBytes(252, u2(3), 1));
        frames.put("that appends too many", concatBytes(254, u2(3), 4, 4, 4));
        frames.put("with verification type 9", concatBytes(252, u2(3), 9));
        frames.put("with a Utf8 as class", concatBytes(252, u2(3), 7, u2(1)));
        frames.put("with Uninitialized of no new", concatBytes(252, u2(3), 8, u2(0)));
        frames.put("with an operand", concatBytes(67, 1));
        frames.put("with too many operands", concatBytes(255, u2(3, 0, 5), 1, 1, 1, 1, 1));
        frames.put("with too many locals", concatBytes(255, u2(3, 5), 0, 0, 0, 0, 0, u2(0)));
        frames.forEach((label, frame) ->
            checkVersions("frame " + label, b -> b.addRun(concatBytes(GOTO, u2(3), RETURN), b.encodeFrames(frame))));
        checkVersions("jump without a frame", b -> b.addCode(GOTO, u2(3)));
        checkVersions("dead code without a frame", b -> b.addCode(RETURN));
        checkVersions("ill-typed dead code",
            b -> b.addRun(concatBytes(RETURN, POP, RETURN), b.encodeFrames(concatBytes(1))));
        checkVersions("uninitializedThis only on the stack",
            b -> b.addConstructor(concatBytes(ALOAD_0, GOTO, u2(3), b.encodeInit(OBJECT), RETURN),
                b.encodeFrames(concatBytes(255, u2(4, 0, 1), 6))));
        checkVersions("frame that drops uninitializedThis",
            b -> b.addConstructor(concatBytes(GOTO, u2(3), RETURN), b.encodeFrames(concatBytes(250, u2(3)))));
        checkVersions("uninitialized operand on a backward branch",
            b -> b.addRun(concatBytes(NEW, b.thisClass, ICONST_0, IFEQ, u2(-1), RETURN),
                b.encodeFrames(concatBytes(67, 8, u2(0)))));
        checkVersions("uninitialized local on a backward branch",
            b -> b.addRun(concatBytes(NEW, b.thisClass, ASTORE, 0, ICONST_0, IFEQ, u2(-1), RETURN),
                b.encodeFrames(concatBytes(252, u2(5), 8, u2(0)))));
        checkVersions("uninitializedThis on a backward branch", b -> b.addConstructor(
                concatBytes(ICONST_0, IFEQ, u2(-1), ALOAD_0, b.encodeInit(OBJECT), RETURN),
                    b.encodeFrames(concatBytes(0))));
        for (int handlerEnd : new int[] {RETURN, ATHROW}) {
            for (int localType : new int[] {0, 6}) {
                checkVersions("handler of super() with opcode " + handlerEnd + " and local type " + localType, b -> {
                    b.handlers.add(u2(0, 4, 5, 0));
                    b.addConstructor(concatBytes(ALOAD_0, b.encodeInit(OBJECT), RETURN, handlerEnd),
                            b.encodeFrames(concatBytes(255, u2(5, 1), localType, u2(1), 7,
                                b.addClass("java/lang/Throwable"))));
                });
            }
        }
        checkVersions("handler that repeats <init>", b -> {
            b.handlers.add(u2(7, 10, 11, 0));
            b.addRun(concatBytes(NEW, b.addClass(OBJECT), ASTORE, 0, ALOAD, 0, b.encodeInit(OBJECT), RETURN, ALOAD_0,
                b.encodeInit(OBJECT), RETURN),
                    b.encodeFrames(concatBytes(255, u2(11, 1), 8, u2(0, 1), 7, b.addClass("java/lang/Throwable"))));
        });
    }

    static void checkInstructions() {
        Map<String, byte[]> programs = new LinkedHashMap<>();
        for (int opcode : new int[] {202, 203, 254, 255}) programs.put("opcode " + opcode, concatBytes(opcode, RETURN));
        programs.put("end without return", concatBytes(NOP));
        programs.put("truncated instruction", concatBytes(RETURN, GOTO, 0));
        programs.put("jump into an instruction", concatBytes(GOTO, u2(1), RETURN));
        programs.put("jump out of the code", concatBytes(GOTO, u2(-1), RETURN));
        programs.put("wide nop", concatBytes(WIDE, NOP, u2(0), RETURN));
        programs.put("wide iinc", concatBytes(ICONST_0, ISTORE, 0, WIDE, IINC, u2(0, 1), RETURN));
        programs.put("local past max_locals", concatBytes(ICONST_0, ISTORE, 4, RETURN));
        programs.put("long in the last local", concatBytes(LCONST_0, LSTORE, 3, RETURN));
        programs.put("unset local", concatBytes(ILOAD, 0, RETURN));
        programs.put("overwritten half of a long",
            concatBytes(LCONST_0, LSTORE, 0, ICONST_0, ISTORE, 1, LLOAD, 0, RETURN));
        programs.put("stack overflow", concatBytes(LCONST_0, LCONST_0, ICONST_0, RETURN));
        programs.put("stack underflow", concatBytes(POP, RETURN));
        programs.put("pop of half a long", concatBytes(LCONST_0, POP, RETURN));
        programs.put("pop2 across a long", concatBytes(LCONST_0, ICONST_0, POP2, RETURN));
        programs.put("swap of a long", concatBytes(LCONST_0, SWAP, RETURN));
        programs.put("float as int", concatBytes(FCONST_0, ISTORE, 0, RETURN));
        programs.put("ireturn in a void method", concatBytes(ICONST_0, IRETURN));
        programs.put("areturn in a void method", concatBytes(ACONST_NULL, ARETURN));
        programs.put("subroutine", concatBytes(JSR, u2(4), RETURN, ASTORE, 0, RET, 0));
        programs.put("recursive subroutine", concatBytes(JSR, u2(4), RETURN, ASTORE, 0, JSR, u2(-2), RET, 0));
        programs.put("load of a return address", concatBytes(JSR, u2(4), RETURN, ASTORE, 0, ALOAD_0, RET, 0));
        programs.put("ret without jsr", concatBytes(ICONST_0, ISTORE, 0, RET, 0));
        for (int type : new int[] {3, 4, 11, 12})
            programs.put("newarray " + type, concatBytes(ICONST_0, NEWARRAY, type, RETURN));
        for (int type : new int[] {4, 5, 8})
            programs.put("baload of type " + type, concatBytes(ICONST_0, NEWARRAY, type, ICONST_0, BALOAD, RETURN));
        programs.put("aaload of int[]", concatBytes(ICONST_0, NEWARRAY, 10, ICONST_0, AALOAD, RETURN));
        programs.put("aaload of null", concatBytes(ACONST_NULL, ICONST_0, AALOAD, ARRAYLENGTH, RETURN));
        programs.forEach((label, bytecode) -> checkVersions(label, b -> b.addRun(bytecode)));

        Map<String, byte[]> switches = new LinkedHashMap<>();
        switches.put("tableswitch", concatBytes(TABLESWITCH, 0, 0, u4(27, 0, 2, 27, 27, 27)));
        switches.put("tableswitch with padding 1", concatBytes(TABLESWITCH, 0, 1, u4(27, 0, 2, 27, 27, 27)));
        switches.put("tableswitch with low above high", concatBytes(TABLESWITCH, 0, 0, u4(27, 1, 0, 0, 0, 0)));
        for (int key : new int[] {0, 1, 2})
            switches.put("lookupswitch of 1 and " + key, concatBytes(LOOKUPSWITCH, 0, 0, u4(27, 2, 1, 27, key, 27)));
        switches.put("lookupswitch with count -1", concatBytes(LOOKUPSWITCH, 0, 0, u4(27, -1, 0, 0, 0, 0)));
        switches.forEach((label, bytecode) -> checkVersions(label,
            b -> b.addRun(concatBytes(ICONST_0, bytecode, RETURN), b.encodeFrames(concatBytes(28)))));

        for (int opcode : new int[] {LDC_W, LDC2_W, GETSTATIC, INVOKEVIRTUAL, INVOKESTATIC, NEW, CHECKCAST}) {
            checkTags("opcode " + opcode, (b, index) -> b.addCode(ACONST_NULL, opcode, index));
        }
        checkVersions("ldc of a class", b -> b.addCode(LDC_W, b.thisClass));
        for (int opcode : new int[] {GETSTATIC, GETFIELD}) {
            checkVersions("opcode " + opcode + " on an array class", b -> b.addCode(ACONST_NULL, opcode, b.addMember(FIELD_REF, "[I", "length", "I")));
        }
        for (int opcode = INVOKEVIRTUAL; opcode <= INVOKEINTERFACE; opcode++) {
            for (int tag = METHOD_REF; tag <= INTERFACE_METHOD_REF; tag++) {
                for (String name : List.of("run", "<init>", "<clinit>")) {
                    int callOpcode = opcode, memberTag = tag;
                    checkVersions("opcode " + opcode + " of " + name + " with tag " + tag, b -> b.addCode(
                            name.equals("<init>") ? concatBytes(NEW, b.thisClass) : concatBytes(ACONST_NULL),
                                callOpcode,
                            b.addMember(memberTag, "Sample", name, "()V"),
                                callOpcode == INVOKEINTERFACE ? concatBytes(1, 0) : concatBytes()));
                }
            }
        }
        for (int operands : new int[] {0x000, 0x200, 0x101}) {
            checkVersions(String.format("invokeinterface with operands %04x", operands),
                    b -> b.addCode(ACONST_NULL, INVOKEINTERFACE, b.addConstant(INTERFACE_METHOD_REF), u2(operands)));
        }
        checkTable("invokedynamic by operands", 61, List.of(0, 1, 0x100), (b, operands) -> b.addCode(INVOKEDYNAMIC, b.addConstant(INVOKE_DYNAMIC), u2(operands)));
        checkTable("invokedynamic by name", 61, List.of("<init>", "<clinit>"), (b, name) -> b.addCode(INVOKEDYNAMIC, b.addDynamic(INVOKE_DYNAMIC, name, "()V"), u2(0)));
        checkVersions("new of an array class", b -> b.addCode(NEW, b.addClass("[I")));
        for (int count : new int[] {254, 255}) {
            checkVersions("anewarray of " + count + " dimensions", b -> b.addCode(ICONST_0, ANEWARRAY, b.addClass("[".repeat(count) + "I")));
        }
        for (int count : new int[] {0, 2, 3}) {
            checkVersions("multianewarray " + count, b -> b.addCode(ICONST_0, DUP, DUP, MULTIANEWARRAY, b.addClass("[[I"), count));
        }
    }

    static void checkTypeRules() {
        for (int opcode : new int[] {MONITORENTER, ATHROW, ARRAYLENGTH}) {
            checkVersions("opcode " + opcode + " on an uninitialized object", b -> b.addCode(NEW, b.addClass("java/lang/Error"), opcode));
        }
        checkVersions("checkcast on an uninitialized object", b -> b.addCode(NEW, b.thisClass, CHECKCAST, b.thisClass));
        checkVersions("ifnull on an uninitialized object",
            b -> b.addRun(concatBytes(NEW, b.thisClass, IFNULL, u2(3), RETURN), b.encodeFrames(concatBytes(6))));
        checkVersions("<init> of another class", b -> b.addCode(NEW, b.thisClass, b.encodeInit(OBJECT)));
        checkVersions("<init> twice", b -> b.addCode(NEW, b.thisClass, DUP, b.encodeInit("Sample"), b.encodeInit("Sample")));
        checkVersions("constructor without super()", b -> b.addConstructor(concatBytes(RETURN)));
        checkVersions("super() of another class",
            b -> b.addConstructor(concatBytes(ALOAD_0, b.encodeInit("java/lang/String"), RETURN)));
        for (String name : List.of("declared", "inherited")) {
            checkVersions("putfield before super(), " + name, b -> {
                b.addField(0, "declared", "I");
                b.addConstructor(concatBytes(ALOAD_0, ICONST_0, PUTFIELD, b.addMember(FIELD_REF, "Sample", name, "I"),
                    ALOAD_0, b.encodeInit(OBJECT), RETURN));
            });
        }
        checkVersions("invokespecial of an unrelated class", b -> b.addCode(ACONST_NULL, INVOKESPECIAL, b.addMember(METHOD_REF, "java/lang/String", "length", "()I")));
        checkVersions("protected <init> of the superclass", b -> {
            b.superClass = b.addClass("java/lang/ClassLoader");
            b.addCode(NEW, b.superClass, b.encodeInit("java/lang/ClassLoader"));
        });
        List<String> types = List.of(OBJECT, "Sample", "java/lang/String", "java/lang/Runnable", "java/lang/Cloneable", "[I", "[Z", "[B", "[[I",
                "[Ljava/lang/Object;", "[Ljava/lang/String;", "[Ljava/lang/Runnable;", "[Ljava/lang/Cloneable;");
        for (int version : new int[] {49, 61}) {
            for (String target : types) {
                String descriptor = target.startsWith("[") ? target : "L" + target + ";";
                checkTable("return as " + target + " by type", version, types, (b, type) ->
                        b.addMethod(STATIC, "run", "()" + descriptor,
                            b.encodeCode(concatBytes(ACONST_NULL, CHECKCAST, b.addClass(type), ARETURN))));
            }
            for (String name : List.of("clone", "finalize")) {
                checkTable("protected " + name + " by receiver type", version, types, (b, type) -> b.addCode(ACONST_NULL, CHECKCAST, b.addClass(type),
                        INVOKEVIRTUAL, b.addMember(METHOD_REF, OBJECT, name, name.equals("clone") ? "()Ljava/lang/Object;" : "()V")));
            }
        }
    }

    interface Query { Object apply(Class<?> type) throws ReflectiveOperationException; }

    static void printReflected(String label, Consumer<Builder> edit, Query query) throws ReflectiveOperationException {
        StringJoiner results = new StringJoiner(" ");
        for (int version : VERSIONS) {
            Builder builder = new Builder(version);
            edit.accept(builder);
            results.add(String.valueOf(query.apply(new Loader().defineClass(builder))));
        }
        System.out.println(results + " " + label);
    }

    /** Attributes and flags have an effect only in the versions that define them. */
    static void checkEffects() throws ReflectiveOperationException {
        printReflected("unassigned class flags", b -> b.flags |= 0x09ce, Class::getModifiers);
        printReflected("Synthetic class", b -> b.addAttribute("Synthetic"), Class::getModifiers);
        printReflected("Synthetic field", b -> b.addField(0xaf20, "a", "I", b.encodeAttribute("Synthetic")), type -> type.getDeclaredField("a").getModifiers());
        printReflected("Synthetic method", b -> b.addMethod(0xe300, "a", "()V", b.encodeAttribute("Synthetic")), type -> type.getDeclaredMethod("a").getModifiers());
        printReflected("Signature", b -> b.addAttribute("Signature", b.addUtf8("<T:Ljava/lang/Object;>Ljava/lang/Object;")), type -> type.getTypeParameters().length);
        printReflected("annotation of the second field", b -> {
            b.addField(0, "a", "I");
            b.addField(0, "b", "I", b.encodeAttribute("RuntimeVisibleAnnotations", u2(1), b.addUtf8("Ljava/lang/Deprecated;"), u2(0)));
        }, type -> type.getDeclaredField("a").getAnnotations().length + "/" + type.getDeclaredField("b").getAnnotations().length);
        printReflected("EnclosingMethod", b -> {
            b.addAttribute("InnerClasses", u2(0));
            b.addAttribute("EnclosingMethod", b.addClass(OBJECT), u2(0));
        }, Class::isAnonymousClass);
        printReflected("PermittedSubclasses", b -> b.addAttribute("PermittedSubclasses", u2(1), b.thisClass), Class::isSealed);
        printReflected("Record", b -> {
            b.flags |= FINAL;
            b.superClass = b.addClass("java/lang/Record");
            b.addAttribute("Record", u2(0));
        }, Class::isRecord);
        printReflected("cycle in InnerClasses", b -> {
            byte[] outer = b.addClass("Outer");
            b.addAttribute("InnerClasses", u2(2), b.thisClass, outer, u2(0, PRIVATE), outer, b.thisClass, u2(0, 0));
        }, Class::getModifiers);
        printReflected("two rows for an inner class",
                b -> b.addAttribute("InnerClasses", u2(2), b.thisClass, u2(0, 0, PRIVATE), b.thisClass, u2(0, 0, PROTECTED)), Class::getModifiers);
        for (int throwIndex : new int[] {0, 150, 299}) {
            printReflected("line of bci " + (throwIndex + 1) + " in unordered tables", b -> b.addRun(
                    concatBytes(new byte[throwIndex], ACONST_NULL, ATHROW),
                    b.encodeAttribute("LineNumberTable", u2(2, Math.min(200, throwIndex), 65535, 0, 40000)),
                    b.encodeAttribute("LineNumberTable", u2(1, Math.min(100, throwIndex), 3))), ClassFileRules::getThrowingLine);
        }
    }

    static int getThrowingLine(Class<?> type) throws ReflectiveOperationException {
        Method run = type.getMethod("run");
        try {
            run.invoke(null);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause().getStackTrace()[0].getLineNumber();
        }
        throw new AssertionError("run did not throw");
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(". accepted, C ClassFormatError, U UnsupportedClassVersionError, V VerifyError, "
                + "N NoClassDefFoundError, I IncompatibleClassChangeError");
        System.out.println("versions " + Arrays.toString(VERSIONS));
        checkHeader();
        checkConstantPool();
        checkNames();
        checkAccessFlags();
        checkAttributeTables();
        checkAttributeContents();
        checkCodeAttribute();
        checkStackMapTable();
        checkInstructions();
        checkTypeRules();
        checkEffects();
    }
}
