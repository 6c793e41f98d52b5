// flags: -Xms256m -Xmx256m
// libs: libh2-java:h2.jar
import java.sql.*;
import java.util.Random;
import java.util.concurrent.Callable;

/** Bank transfers over JDBC on an in-memory database, some rolled back, then a report with a join. */
public class H2Transactions implements Callable<Long> {
  private static final int ACCOUNTS = 500;
  private final Connection db = DriverManager.getConnection("jdbc:h2:mem:bank");

  public H2Transactions() throws SQLException {
    try (Statement s = db.createStatement()) {
      s.execute("create table account(id int primary key, branch varchar(20), balance bigint)");
      s.execute("create table transfer(id int primary key, payer int references account, amount int)");
      s.execute("insert into account select x - 1, 'branch ' || mod(x, 17), 0"
          + " from system_range(1, " + ACCOUNTS + ")");
    }
    db.setAutoCommit(false);
  }

  private static void update(PreparedStatement statement, int... values) throws SQLException {
    for (int i = 0; i < values.length; i++) statement.setInt(i + 1, values[i]);
    statement.executeUpdate();
  }

  @Override
  public Long call() throws SQLException {
    Random random = new Random(2);
    long sum = 0;
    try (Statement s = db.createStatement();
        PreparedStatement move = db.prepareStatement("update account set balance = balance + ? where id = ?");
        PreparedStatement log = db.prepareStatement("insert into transfer values(?, ?, ?)")) {
      s.execute("delete from transfer");
      s.execute("update account set balance = 1000");
      db.commit();
      for (int i = 0; i < 1000; i++) {
        int payer = random.nextInt(ACCOUNTS), amount = random.nextInt(100);
        update(move, -amount, payer);
        update(move, amount, random.nextInt(ACCOUNTS));
        update(log, i, payer, amount);
        if (i % 10 == 0)
          db.rollback();
        else
          db.commit();
      }
      ResultSet rows = s.executeQuery("select branch, sum(amount), max(balance) from account a"
          + " join transfer t on t.payer = a.id group by branch order by branch");
      while (rows.next()) sum = sum * 31 + rows.getString(1).hashCode() + rows.getLong(2) * rows.getLong(3);
    }
    return sum;
  }
}
