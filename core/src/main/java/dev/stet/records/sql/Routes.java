package dev.stet.records.sql;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** The ways to reach one database, in the order in which its own client would try them. */
final class Routes {
  private static final String WRONG_PASSWORD = "28P01";

  /** No server answered, or one that is starting or stopping did. */
  private static final String UNREACHED = "08...|57P03";

  /**
   * One server, with or without TLS.
   *
   * @param condition SQL that must be true on the server, or the empty string
   */
  private record Route(String url, Map<String, String> options, String condition) {}

  private final List<Route> routes = new ArrayList<>();
  private final Set<String> hints = new LinkedHashSet<>();

  void add(String url, Map<String, String> options, String condition) {
    routes.add(new Route(url, Map.copyOf(options), condition));
  }

  /** Adds a sentence to the error, should every route fail. */
  void hint(String sentence) {
    hints.add(sentence);
  }

  Connection connect(Properties settings) throws SQLException {
    Set<String> failures = new LinkedHashSet<>();
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      try {
        return connect(route, settings);
      } catch (SQLException e) {

        String state = String.valueOf(e.getSQLState());
        boolean sameServerNext = i + 1 < routes.size() && routes.get(i + 1).url.equals(route.url);
        // Only MariaDB's errors have codes, and only those that its server has sent.
        boolean isFinal = state.equals(WRONG_PASSWORD) || e.getErrorCode() > 0;
        if (isFinal) {
          failures.clear(); // The ways that failed before this answer are not the cause.
        }
        failures.add(withCause(e));
        if (isFinal || !(sameServerNext || state.matches(UNREACHED))) {
          break;
        }
      }
    }
    failures.addAll(hints);
    throw new SQLException(String.join(" ", failures));
  }

  private static Connection connect(Route route, Properties settings) throws SQLException {
    Properties all = new Properties();
    all.putAll(settings);
    all.putAll(route.options);
    Connection connection;
    try {
      connection =
          ScopedValue.where(DriverSockets.OPTIONS, all)
              .call(() -> DriverManager.getConnection(route.url, all));
    } catch (RuntimeException malformed) {
      throw new SQLException("the driver cannot read this URL");
    }
    if (route.condition.isEmpty()) {
      return connection;
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT 1 WHERE " + route.condition)) {
      if (!row.next()) {
        throw new SQLException("a server is not of the kind in target_session_attrs", "08001");
      }
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** A driver may say no more than that the attempt failed. */
  private static String withCause(SQLException error) {
    String words = String.valueOf(error.getMessage()).replaceAll("^\\(conn=\\d+\\) |\\.$", "");
    return error.getCause() instanceof IOException cause
            && cause.getMessage() != null
            && !words.contains(cause.getMessage())
        ? words + ": " + cause.getMessage() + "."
        : words + ".";
  }
}
