import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes the program of one seed. A method calls only earlier ones, or itself to a bounded depth, and an estimate
 * of the execution cost keeps loops and calls within a budget.
 */
final class Generator {
  private static final Pattern CHOICE = Pattern.compile("`([^`]*)`");
  private static final Pattern UNIQUE_NAME = Pattern.compile("\\$([a-z])");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w[\\w\\[\\] ]*)}");
  private static final int MAX_ATTEMPTS = 12;
  private static final int RECURSION_DEPTH = 3;
  private static final int PROGRAM_COST_BUDGET = 400_000;

  /** Thrown when a placeholder has no valid expansion in the current scope. */
  private static final class ExpansionFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    ExpansionFailure() {
      super(null, null, false, false);
    }
  }

  private record Variable(String type, String name, boolean isWritable) {}

  private record Callee(String name, String result, List<String> parameters, boolean isRecursive, long cost) {}

  /** The method or lambda being generated. A virtual call's target makes no calls, so that all calls terminate. */
  private static final class Body {
    final String result;
    final boolean mayCall;
    final long budget;
    long cost;
    int remainingStatementCount;

    Body(String result, boolean mayCall, long budget, int statementCount) {
      this.result = result;
      this.mayCall = mayCall;
      this.budget = budget;
      remainingStatementCount = statementCount;
    }
  }

  /** A block, which runs up to {@code executionCount} times for each call of its body. */
  private record Scope(Body body, List<Variable> variables, List<String> labels, long executionCount,
      int nestingDepth) {
    Scope(Body body) {
      this(body, new ArrayList<>(), new ArrayList<>(), 1, 0);
    }

    Scope createNested(int tripCount) {
      return new Scope(body, new ArrayList<>(variables), new ArrayList<>(labels), executionCount * tripCount,
          nestingDepth + 1);
    }

    boolean isWithinBudget(long cost) {
      return body.cost + executionCount * cost <= body.budget;
    }
  }

  private final Grammar grammar;
  private final long seed;
  private final SplittableRandom random;
  private final Map<String, Integer> featureWeights = new HashMap<>();
  private final List<Callee> callees = new ArrayList<>();
  private int nameCount;

  Generator(Grammar grammar, long seed) {
    this.grammar = grammar;
    this.seed = seed;
    random = new SplittableRandom(seed);
    for (String feature : grammar.features) featureWeights.put(feature, pickRandom(List.of(0, 0, 1, 1, 2, 5)));
    featureWeights.put("core", 6);
    for (String requiredFeature : List.of("loops", "arrays", "objects", "calls"))
      featureWeights.merge(requiredFeature, 1, Integer::sum);
  }

  String generateProgram() {
    Scope classScope = new Scope(new Body("void", false, 0, 0));
    StringBuilder text = new StringBuilder("""
        import java.lang.invoke.VarHandle;
        import java.nio.charset.StandardCharsets;
        import java.util.Arrays;
        import java.util.Objects;
        import java.util.function.LongUnaryOperator;

        final class P%d extends Program {
        static final int CONSTANT = (int) nextLong();
        static final Cell CONSTANT_CELL = new Cell(CONSTANT, 1, null);
        static final int[] CONSTANT_INTS = intArray.clone();
        static final class Lazy { static int value = intStatic++ + round; }
        """.formatted(seed));
    if (featureWeights.get("dispatch") > 0) text.append(expandRule(grammar.hierarchy, classScope, 0));
    for (int count = random.nextInt(2, 6); count > 0; count--) text.append(generateMethod());
    text.append("void runRound() {\n");
    long cost = 1;
    for (Callee callee : callees) {
      List<String> arguments = new ArrayList<>();
      if (callee.isRecursive) arguments.add("round & " + RECURSION_DEPTH);
      for (String type : callee.parameters) arguments.add(deriveSymbol("input " + type, classScope, 0));
      text.append("try { addToChecksum(%s(%s)); } catch (RuntimeException e) { addToChecksum(e); }\n"
          .formatted(callee.name, String.join(", ", arguments)));
      cost += callee.cost;
    }
    long roundCount = Math.max(16, Math.min(64, PROGRAM_COST_BUDGET / cost));
    return indentSource(text.append("}\nint getRoundCount() { return " + roundCount + "; }\n}\n").toString());
  }

  private String generateMethod() {
    String name = "method" + callees.size();
    boolean isSmall = isSampled(30);
    boolean isRecursive = isSampled(12);
    Body body = new Body(pickRandom(List.of("int", "int", "int", "long", "long", "double", "float", "boolean", "byte",
        "char",
        "short", "Cell", "Object")), true, isSampled(10) ? 30_000 : 3_000, isSmall ? 2 : random.nextInt(5, 22));
    Scope scope = new Scope(body);
    List<String> types = new ArrayList<>();
    List<String> parameters = new ArrayList<>(isRecursive ? List.of("int depth") : List.of());
    for (int count = isSampled(12) ? random.nextInt(8, 20) : random.nextInt(1, 6); count > 0; count--) {
      Variable parameter = new Variable(types.isEmpty() ? "int" : deriveSymbol("variable", scope, 0), "p" + nameCount++,
          true);
      scope.variables.add(parameter);
      types.add(parameter.type);
      parameters.add(parameter.type + " " + parameter.name);
    }
    StringBuilder text = new StringBuilder("static %s%s %s(%s) {\n"
        .formatted(isSampled(6) ? "synchronized " : "", body.result, name, String.join(", ", parameters)));
    for (int count = isSmall ? 0 : isSampled(15) ? 20 : random.nextInt(1, 6); count > 0; count--) {
      text.append(generateDeclaration(scope)).append('\n');
    }
    if (isRecursive) {
      text.append("if (depth > 0) addToChecksum(%s(depth - 1, %s));\n".formatted(name,
          generateArguments(types, scope, 1)));
    }
    while (body.remainingStatementCount > 0) text.append(generateStatement(scope));
    text.append(generateObservations(scope, isSmall ? types.size() : 0)).append(generateReturn(scope)).append("\n}\n");
    callees.add(new Callee(name, body.result, types, isRecursive, body.cost * (isRecursive ? RECURSION_DEPTH + 1 : 1)));
    return text.toString();
  }

  private String expandPlaceholder(String placeholder, Scope scope, int depth) {
    List<String> words = List.of(placeholder.split(" "));
    List<String> operands = words.subList(1, words.size());
    return switch (words.get(0)) {
      // {read TYPE} and {write TYPE}: a variable in scope
      case "read" -> pickVariable(scope, candidate -> candidate.type.equals(operands.get(0)));
      case "write" -> pickVariable(scope, candidate -> candidate.type.equals(operands.get(0)) && candidate.isWritable);
      // {block [TYPE NAME]...} and {loop TRIPS LABEL [TYPE NAME]...}: statements that may also read these variables
      case "block" -> generateBlock(declareVariables(scope.createNested(1), operands));
      case "loop" ->
          generateLoop(scope, Integer.parseInt(operands.get(0)), operands.get(1), operands.subList(2, operands.size()));
      // {body RESULT [TYPE NAME]...}: of a virtual method or a lambda
      case "body" -> generateSmallBody(operands.get(0), operands.subList(1, operands.size()));
      // {call [RESULT]}: of an earlier method
      case "call" -> generateCall(scope, operands, depth);
      // {may dispatch} and {with TYPE}: no text, but conditions on the rule
      case "may" -> requireCondition(scope.body.mayCall);
      case "with" -> requireCondition(hasType(operands.get(0)));
      case "label" -> pickRandom(scope.labels);
      case "return" -> generateReturn(scope);
      case "declaration" -> generateDeclaration(scope);
      // {it}: the variable that an observation is of
      case "it" -> scope.variables.get(0).name;
      default -> grammar.getRules("leaf " + placeholder).isEmpty() ? deriveSymbol(placeholder, scope, depth)
          : generateExpression(placeholder, scope, depth);
    };
  }

  private boolean hasType(String type) {
    return !listWeightedFeatures("leaf " + type).isEmpty();
  }

  private String generateExpression(String type, Scope scope, int depth) {
    requireCondition(hasType(type));
    scope.body.cost += scope.executionCount;
    if (depth > 0 && isSampled(type.matches("[a-z]+") ? 70 : 25)) {
      try {
        return deriveSymbol(type, scope, depth - 1);
      } catch (ExpansionFailure failure) {
        return generateExpression(type, scope, 0);
      }
    }
    Predicate<Variable> isEligible = candidate -> candidate.type.equals(type) || type.equals("int")
        && candidate.type.equals("index");
    if (isSampled(85) && scope.variables.stream().anyMatch(isEligible)) return pickVariable(scope, isEligible);
    return deriveSymbol("leaf " + type, scope, 0);
  }

  private String deriveSymbol(String symbol, Scope scope, int depth) {
    List<String> features = listWeightedFeatures(symbol);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      String rule = pickRandom(grammar.getRules(symbol).get(pickRandom(features)));
      long cost = scope.body.cost;
      try {
        return expandRule(rule, scope, depth);
      } catch (ExpansionFailure failure) {
        scope.body.cost = cost;
      }
    }
    throw new ExpansionFailure();
  }

  /** The features that have rules for the symbol, each as often as its weight in this program. */
  private List<String> listWeightedFeatures(String symbol) {
    List<String> features = new ArrayList<>();
    for (String feature : grammar.getRules(symbol).keySet()) {
      for (int count = featureWeights.get(feature); count > 0; count--) features.add(feature);
    }
    return features;
  }

  private String expandRule(String rule, Scope scope, int depth) {
    String withChoices =
        CHOICE.matcher(rule).replaceAll(choice -> Matcher.quoteReplacement(pickAlternative(choice.group(1))));
    String withNames = UNIQUE_NAME.matcher(withChoices).replaceAll("$1" + "_" + nameCount++);
    return PLACEHOLDER.matcher(withNames).replaceAll(match ->
        Matcher.quoteReplacement(expandPlaceholder(match.group(1), scope, depth)));
  }

  private String pickAlternative(String choices) {
    String[] range = choices.split("\\.\\.");
    if (range.length == 1) return pickRandom(List.of(choices.split(" ", -1)));
    return Integer.toString(random.nextInt(Integer.parseInt(range[0]), Integer.parseInt(range[1]) + 1));
  }

  private String generateStatement(Scope scope) {
    scope.body.remainingStatementCount--;
    try {
      return deriveSymbol("statement", scope, random.nextInt(1, 4)) + "\n";
    } catch (ExpansionFailure failure) {
      return "";
    }
  }

  private String generateDeclaration(Scope scope) {
    Variable variable = new Variable(deriveSymbol("variable", scope, 0), "v" + nameCount++, true);
    String value = generateExpression(variable.type, scope, 2);
    scope.variables.add(variable);
    return variable.type + " " + variable.name + " = " + value + ";";
  }

  private String generateBlock(Scope scope) {
    requireCondition(scope.nestingDepth <= 4 && scope.body.remainingStatementCount > -4);
    int outerVariableCount = scope.variables.size();
    StringBuilder text = new StringBuilder("{\n");
    for (int count = random.nextInt(1, 4); count > 0; count--) text.append(generateStatement(scope));
    return text + generateObservations(scope, outerVariableCount) + "}";
  }

  private String generateLoop(Scope scope, int tripCount, String label, List<String> variables) {
    requireCondition(scope.isWithinBudget(tripCount * 8L));
    Scope inner = declareVariables(scope.createNested(tripCount), variables);
    inner.labels.add(label);
    return generateBlock(inner);
  }

  private String generateSmallBody(String result, List<String> variables) {
    Scope scope = declareVariables(new Scope(new Body(result, false, 100, 2)), variables);
    return "{\n" + (isSampled(50) ? generateStatement(scope) : "") + generateReturn(scope) + "\n}";
  }

  private String generateReturn(Scope scope) {
    return "return " + generateExpression(scope.body.result, scope, 2) + ";";
  }

  /** Adds most variables from {@code firstIndex} on to the checksum, which also keeps them live until here. */
  private String generateObservations(Scope scope, int firstIndex) {
    StringBuilder text = new StringBuilder();
    for (Variable variable : scope.variables.subList(firstIndex, scope.variables.size())) {
      Scope variableScope = new Scope(scope.body, List.of(variable), List.of(), scope.executionCount, 0);
      scope.body.cost += scope.executionCount * (variable.type.endsWith("[]") ? 30 : 2);
      if (isSampled(80)) text.append(deriveSymbol("observation " + variable.type, variableScope, 0)).append('\n');
    }
    return text.toString();
  }

  private String generateCall(Scope scope, List<String> result, int depth) {
    requireCondition(scope.body.mayCall);
    Callee callee = pickRandom(callees.stream()
        .filter(candidate -> (result.isEmpty() || result.contains(candidate.result))
            && scope.isWithinBudget(candidate.cost)).toList());
    scope.body.cost += scope.executionCount * callee.cost;
    return callee.name + (callee.isRecursive ? "(round & " + RECURSION_DEPTH + ", " : "(")
        + generateArguments(callee.parameters, scope, Math.min(depth, 1)) + ")";
  }

  private String generateArguments(List<String> types, Scope scope, int depth) {
    return String.join(", ", types.stream().map(type -> generateExpression(type, scope, depth)).toList());
  }

  /** Prefers the latest variables, so that a block tends to use what was declared for it. */
  private String pickVariable(Scope scope, Predicate<Variable> isEligible) {
    List<Variable> candidates = scope.variables.stream().filter(isEligible).toList();
    return pickRandom(candidates.subList(isSampled(40) ? Math.max(0, candidates.size() - 2) : 0,
        candidates.size())).name;
  }

  private static Scope declareVariables(Scope scope, List<String> typesAndNames) {
    for (int i = 0; i < typesAndNames.size(); i += 2) {
      scope.variables.add(new Variable(typesAndNames.get(i), typesAndNames.get(i + 1), false));
    }
    return scope;
  }

  private static String requireCondition(boolean condition) {
    if (!condition) throw new ExpansionFailure();
    return "";
  }

  private <T> T pickRandom(List<T> choices) {
    requireCondition(!choices.isEmpty());
    return choices.get(random.nextInt(choices.size()));
  }

  private boolean isSampled(int percent) {
    return random.nextInt(100) < percent;
  }

  private static String indentSource(String source) {
    StringBuilder text = new StringBuilder();
    long depth = 0;
    for (String line : source.lines().map(String::strip).toList()) {
      text.append("  ".repeat((int) depth - (line.startsWith("}") ? 1 : 0))).append(line).append('\n');
      depth += line.chars().map(c -> c == '{' ? 1 : c == '}' ? -1 : 0).sum();
    }
    return text.toString();
  }
}
