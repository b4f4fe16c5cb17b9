import java.sql.DriverManager;

/** Fills and queries the database at a JDBC address. */
public class Database {
  public static void main(String[] args) throws Exception {
    try (var connection = DriverManager.getConnection(args[0]); var statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("create table numbers (n int primary key, name varchar(20))");
      var insert = connection.prepareStatement("insert into numbers values (?, ?)");
      for (int n = 0; n < 1000; n++) {
        insert.setInt(1, n);
        insert.setString(2, "number " + n);
        insert.execute();
      }
      var result = statement.executeQuery("select count(*), sum(n) from numbers where name like 'number%'");
      result.next();
      System.out.println(result.getInt(1) + " rows sum to " + result.getInt(2) + " on "
          + System.getProperty("java.vm.name"));
      connection.commit();
    }
  }
}
