package support;

import java.lang.reflect.InvocationTargetException;

/** Prints the result or the exception of a test case. */
public final class Outcomes {
    public interface Action {
        Object run() throws Throwable;
    }

    /** Calls the static method "run" of className. */
    public static Object invokeRun(ClassLoader loader, String className) throws Throwable {
        try {
            return loader.loadClass(className).getMethod("run").invoke(null);
        } catch (InvocationTargetException exception) {
            throw exception.getCause();
        }
    }

    /** The result, or the chain of exceptions with their messages. Identity hashes and addresses are removed. */
    public static String describe(Action action) {
        StringBuilder text = new StringBuilder();
        try {
            text.append(action.run());
        } catch (Throwable thrown) {
            text.append(thrown);
            for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) text.append(" <- " + cause);
        }
        return text.toString().replaceAll("@(0x)?\\p{XDigit}{4,}|0x\\p{XDigit}{8,}", "@ID");
    }

    /** Runs action twice, and prints the second outcome too if it differs. */
    public static void printOutcomes(String label, Action action) {
        String first = describe(action);
        String second = describe(action);
        System.out.println(label + ": " + first + (first.equals(second) ? "" : "\n  again: " + second));
    }
}
