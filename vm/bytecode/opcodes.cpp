#include "vm/bytecode/opcodes.h"

namespace tessera::vm {

// clang-format off
const OpInfo kOpInfo[kOpCount] = {
  {"nop", ">", 1}, {"aconst_null", ">L", 1}, {"iconst_m1", ">I", 1}, {"iconst_0", ">I", 1}, {"iconst_1", ">I", 1},
  {"iconst_2", ">I", 1}, {"iconst_3", ">I", 1}, {"iconst_4", ">I", 1}, {"iconst_5", ">I", 1}, {"lconst_0", ">J", 1},
  {"lconst_1", ">J", 1}, {"fconst_0", ">F", 1}, {"fconst_1", ">F", 1}, {"fconst_2", ">F", 1}, {"dconst_0", ">D", 1},
  {"dconst_1", ">D", 1}, {"bipush", ">I", 2}, {"sipush", ">I", 3}, {"ldc", "", 2}, {"ldc_w", "", 3}, {"ldc2_w", "", 3},
  {"iload", ">I", 2}, {"lload", ">J", 2}, {"fload", ">F", 2}, {"dload", ">D", 2}, {"aload", ">L", 2},
  {"iload_0", ">I", 1}, {"iload_1", ">I", 1}, {"iload_2", ">I", 1}, {"iload_3", ">I", 1}, {"lload_0", ">J", 1},
  {"lload_1", ">J", 1}, {"lload_2", ">J", 1}, {"lload_3", ">J", 1}, {"fload_0", ">F", 1}, {"fload_1", ">F", 1},
  {"fload_2", ">F", 1}, {"fload_3", ">F", 1}, {"dload_0", ">D", 1}, {"dload_1", ">D", 1}, {"dload_2", ">D", 1},
  {"dload_3", ">D", 1}, {"aload_0", ">L", 1}, {"aload_1", ">L", 1}, {"aload_2", ">L", 1}, {"aload_3", ">L", 1},
  {"iaload", "LI>I", 1}, {"laload", "LI>J", 1}, {"faload", "LI>F", 1}, {"daload", "LI>D", 1}, {"aaload", "LI>L", 1},
  {"baload", "LI>I", 1}, {"caload", "LI>I", 1}, {"saload", "LI>I", 1}, {"istore", "I>", 2}, {"lstore", "J>", 2},
  {"fstore", "F>", 2}, {"dstore", "D>", 2}, {"astore", "L>", 2}, {"istore_0", "I>", 1}, {"istore_1", "I>", 1},
  {"istore_2", "I>", 1}, {"istore_3", "I>", 1}, {"lstore_0", "J>", 1}, {"lstore_1", "J>", 1}, {"lstore_2", "J>", 1},
  {"lstore_3", "J>", 1}, {"fstore_0", "F>", 1}, {"fstore_1", "F>", 1}, {"fstore_2", "F>", 1}, {"fstore_3", "F>", 1},
  {"dstore_0", "D>", 1}, {"dstore_1", "D>", 1}, {"dstore_2", "D>", 1}, {"dstore_3", "D>", 1}, {"astore_0", "L>", 1},
  {"astore_1", "L>", 1}, {"astore_2", "L>", 1}, {"astore_3", "L>", 1}, {"iastore", "LII>", 1}, {"lastore", "LIJ>", 1},
  {"fastore", "LIF>", 1}, {"dastore", "LID>", 1}, {"aastore", "LIL>", 1}, {"bastore", "LII>", 1},
  {"castore", "LII>", 1}, {"sastore", "LII>", 1}, {"pop", "", 1}, {"pop2", "", 1}, {"dup", "", 1}, {"dup_x1", "", 1},
  {"dup_x2", "", 1}, {"dup2", "", 1}, {"dup2_x1", "", 1}, {"dup2_x2", "", 1}, {"swap", "", 1}, {"iadd", "II>I", 1},
  {"ladd", "JJ>J", 1}, {"fadd", "FF>F", 1}, {"dadd", "DD>D", 1}, {"isub", "II>I", 1}, {"lsub", "JJ>J", 1},
  {"fsub", "FF>F", 1}, {"dsub", "DD>D", 1}, {"imul", "II>I", 1}, {"lmul", "JJ>J", 1}, {"fmul", "FF>F", 1},
  {"dmul", "DD>D", 1}, {"idiv", "II>I", 1}, {"ldiv", "JJ>J", 1}, {"fdiv", "FF>F", 1}, {"ddiv", "DD>D", 1},
  {"irem", "II>I", 1}, {"lrem", "JJ>J", 1}, {"frem", "FF>F", 1}, {"drem", "DD>D", 1}, {"ineg", "I>I", 1},
  {"lneg", "J>J", 1}, {"fneg", "F>F", 1}, {"dneg", "D>D", 1}, {"ishl", "II>I", 1}, {"lshl", "JI>J", 1},
  {"ishr", "II>I", 1}, {"lshr", "JI>J", 1}, {"iushr", "II>I", 1}, {"lushr", "JI>J", 1}, {"iand", "II>I", 1},
  {"land", "JJ>J", 1}, {"ior", "II>I", 1}, {"lor", "JJ>J", 1}, {"ixor", "II>I", 1}, {"lxor", "JJ>J", 1},
  {"iinc", ">", 3}, {"i2l", "I>J", 1}, {"i2f", "I>F", 1}, {"i2d", "I>D", 1}, {"l2i", "J>I", 1}, {"l2f", "J>F", 1},
  {"l2d", "J>D", 1}, {"f2i", "F>I", 1}, {"f2l", "F>J", 1}, {"f2d", "F>D", 1}, {"d2i", "D>I", 1}, {"d2l", "D>J", 1},
  {"d2f", "D>F", 1}, {"i2b", "I>I", 1}, {"i2c", "I>I", 1}, {"i2s", "I>I", 1}, {"lcmp", "JJ>I", 1},
  {"fcmpl", "FF>I", 1}, {"fcmpg", "FF>I", 1}, {"dcmpl", "DD>I", 1}, {"dcmpg", "DD>I", 1}, {"ifeq", "I>", 3},
  {"ifne", "I>", 3}, {"iflt", "I>", 3}, {"ifge", "I>", 3}, {"ifgt", "I>", 3}, {"ifle", "I>", 3},
  {"if_icmpeq", "II>", 3}, {"if_icmpne", "II>", 3}, {"if_icmplt", "II>", 3}, {"if_icmpge", "II>", 3},
  {"if_icmpgt", "II>", 3}, {"if_icmple", "II>", 3}, {"if_acmpeq", "LL>", 3}, {"if_acmpne", "LL>", 3}, {"goto", ">", 3},
  {"jsr", "", 3}, {"ret", ">", 2}, {"tableswitch", "I>", 0}, {"lookupswitch", "I>", 0}, {"ireturn", "I>", 1},
  {"lreturn", "J>", 1}, {"freturn", "F>", 1}, {"dreturn", "D>", 1}, {"areturn", "L>", 1}, {"return", ">", 1},
  {"getstatic", "", 3}, {"putstatic", "", 3}, {"getfield", "", 3}, {"putfield", "", 3}, {"invokevirtual", "", 3},
  {"invokespecial", "", 3}, {"invokestatic", "", 3}, {"invokeinterface", "", 5}, {"invokedynamic", "", 5},
  {"new", ">L", 3}, {"newarray", "I>L", 2}, {"anewarray", "I>L", 3}, {"arraylength", "L>I", 1}, {"athrow", "L>", 1},
  {"checkcast", "L>L", 3}, {"instanceof", "L>I", 3}, {"monitorenter", "L>", 1}, {"monitorexit", "L>", 1},
  {"wide", "", 0}, {"multianewarray", "", 4}, {"ifnull", "L>", 3}, {"ifnonnull", "L>", 3}, {"goto_w", ">", 5},
  {"jsr_w", "", 5},
};
// clang-format on

}  // namespace tessera::vm
