/** The object that generated programs allocate. grammar.txt finds a field by the name of its type. */
final class Cell implements Cloneable {
  final int finalInt;
  boolean booleanField;
  byte byteField;
  char charField;
  short shortField;
  int intField;
  long longField;
  float floatField;
  double doubleField;
  Cell CellField;
  Object ObjectField;
  volatile boolean booleanVolatileField;
  volatile byte byteVolatileField;
  volatile char charVolatileField;
  volatile short shortVolatileField;
  volatile int intVolatileField;
  volatile long longVolatileField;
  volatile float floatVolatileField;
  volatile double doubleVolatileField;

  Cell(int intValue, long longValue, Cell next) {
    finalInt = intValue;
    intField = intValue;
    longField = longValue;
    CellField = next;
  }

  Cell copy() {
    try {
      return (Cell) clone();
    } catch (CloneNotSupportedException cause) {
      throw new AssertionError(cause);
    }
  }

  Cell getNextOrSelf() {
    return CellField != null ? CellField : this;
  }

  synchronized int addLocked(int amount) {
    return intField += amount;
  }
}
