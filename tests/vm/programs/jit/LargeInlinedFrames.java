import java.io.*;
import java.util.function.IntUnaryOperator;

/** Deoptimizes a hot chain of 12 small methods that each declare 60,000 local variable slots. */
public class LargeInlinedFrames extends ClassLoader {
  static final int CHAIN_LENGTH = 12, MAX_LOCALS = 60_000;

  static byte[] generateClass() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream output = new DataOutputStream(bytes);
    output.writeInt(0xcafebabe);
    output.writeInt(49);
    output.writeShort(14 + 3 * CHAIN_LENGTH);
    for (String text : new String[] {"Chain", "java/lang/Object", "java/util/function/IntUnaryOperator", "<init>", "()V", "applyAsInt", "(I)I", "Code"}) {
      output.writeByte(1);
      output.writeUTF(text);
    }
    output.write(new byte[] {7, 0, 1, 7, 0, 2, 7, 0, 3, 12, 0, 4, 0, 5, 10, 0, 10, 0, 12});
    for (int index = 0; index < CHAIN_LENGTH; index++) {
      output.writeByte(1);
      output.writeUTF("call" + index);
      output.write(new byte[] {12, 0, (byte) (14 + 3 * index), 0, 7, 10, 0, 9, 0, (byte) (15 + 3 * index)});
    }
    for (int value : new int[] {0x21, 9, 10, 1, 11, 0, 2 + CHAIN_LENGTH}) output.writeShort(value);
    writeMethod(output, 1, 4, 5, 1, 0x2a, 0xb7, 0, 13, 0xb1);
    writeMethod(output, 1, 6, 7, 2, 0x1b, 0xb8, 0, 16, 0xac);
    for (int index = 0; index < CHAIN_LENGTH - 1; index++) writeMethod(output, 9, 14 + 3 * index, 7, MAX_LOCALS, 0x1a, 0xb8, 0, 19 + 3 * index, 0xac);
    // return value >= 0 ? 1 : 2;
    writeMethod(output, 9, 11 + 3 * CHAIN_LENGTH, 7, MAX_LOCALS, 0x1a, 0x9b, 0, 5, 0x04, 0xac, 0x05, 0xac);
    output.writeShort(0);
    return bytes.toByteArray();
  }

  static void writeMethod(DataOutputStream output, int access, int nameIndex, int descriptorIndex, int maxLocals, int... code) throws IOException {
    for (int value : new int[] {access, nameIndex, descriptorIndex, 1, 8}) output.writeShort(value);
    output.writeInt(12 + code.length);
    output.writeInt(1 << 16 | maxLocals);
    output.writeInt(code.length);
    for (int value : code) output.writeByte(value);
    output.writeInt(0);
  }

  public static void main(String[] arguments) throws Exception {
    byte[] classFile = generateClass();
    IntUnaryOperator chain = (IntUnaryOperator) new LargeInlinedFrames().defineClass(null, classFile, 0, classFile.length).getConstructor().newInstance();
    Thread warmup = new Thread(null, () -> { for (int i = 0; i < 10_000; i++) chain.applyAsInt(i); }, "warmup", 64 << 20);
    warmup.start();
    warmup.join();
    Thread.sleep(500);
    Thread caller = new Thread(() -> {
      try {
        chain.applyAsInt(-1);
      } catch (StackOverflowError permitted) {
        // The interpreted frames need about 5.8 MB, so the call may either overflow the stack or return.
      }
    });
    caller.start();
    caller.join();
    System.out.println("survived");
  }
}
