package dev.stet.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The header and the cells of a file whose job names no field. In the tables, ¶ ends a line. */
class HeadersTest extends InFolder {
  private RecordJob.Builder job() {
    return keyless().set("mode", "append");
  }

  /** The names of the columns, and then the rows. */
  private String table() throws SQLException {
    String names =
        rows("group_concat(name)", "pragma_table_info('t') WHERE name NOT GLOB '_stet*'")
            .getFirst();
    return names + " / " + String.join(" / ", rows("\"" + names.replace(",", "\",\"") + "\"", "t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '´',
      textBlock =
          """
      Expenses for June,,¶,,¶id,name,sum¶1,train,10¶ ¦ id,name,sum / 1|train|10
      Report¶id,name¶a,ann¶                          ¦ id,name / a|ann
      Expenses, June¶id,name,sum¶1,train,10¶         ¦ id,name,sum / 1|train|10
      Expenses, June¶id,sum¶1,10¶                    ¦ id,sum / 1|10
      Report, June¶¶id;name;city¶a;ann;Lyon¶         ¦ id,name,city / a|ann|Lyon
      Made by,Ann,¶id,name,sum¶1,train,10¶           ¦ id,name,sum / 1|train|10
      sep=;¶id;sum¶1;2,5¶                            ¦ id,sum / 1|2,5
      All our names¶¶name¶ann¶                       ¦ name / ann
      Full name¶Ann Lee¶Bob Ray¶                     ¦ Full name / Ann Lee / Bob Ray
      id,price,price.net¶1,12,10¶                    ¦ id,price,price.net / 1|12|10
      x,x.1¶1,2¶                                     ¦ x,x.1 / 1|2
      ,score¶0,7¶                                    ¦ column_1,score / 0|7
      "id","score"¶"a",1,7¶"b",2,8¶                  ¦ column_1,id,score / a|1|7 / b|2|8
      "x"¶"1",5¶"2",6¶                               ¦ column_1,x / 1|5 / 2|6
      "a","b"¶"r1","x","y"¶"r2","v","w"¶             ¦ column_1,a,b / r1|x|y / r2|v|w
      one\ttwo¶g1\t1\t2¶g2\t3\t4¶                    ¦ column_1,one,two / g1|1|2 / g2|3|4
      id,name¶1,ann,¶2,bob,¶                         ¦ id,name / 1|ann / 2|bob
      id,name,¶1,ann,¶                               ¦ id,name / 1|ann
      a,b,¶1,2,3¶                                    ¦ a,b,column_3 / 1|2|3
      1,ann¶2,bob¶                                   ¦ !line 1: it holds a number
      Title,,¶land,2024,2025¶de,1,2¶                 ¦ !set skip = 1
      Account,Main¶Owner,Ann¶¶id,name,sum¶1,x,2¶     ¦ !or skip = 3
      Report,June¶id,name,city¶a,ann,Lyon¶           ¦ !either this line or line 2
      Our names¶name¶ann¶                            ¦ !either this line or line 2
      name¶Smith, John¶Doe, Jane¶                    ¦ !line 2
      id,sum¶1,12,50¶2,13,75¶                        ¦ !line 2, column 3
      id,name,city,note¶1,Ann,Lyon,¶2,Ray, Bob,Leeds,¶ ¦ !line 3
      id,name,city,note¶2,Ray, Bob,Leeds,¶1,Ann,Lyon,¶ ¦ !line 2
      id,name,city,note¶2,Ray, Bob,Leeds,¶           ¦ !extra-cells
      id,name,note¶1,Ray, Bob,¶2,Lee, Cy,¶3,Ann,¶    ¦ !line 4
      "id","score"¶"a",1,7¶"b",2,8¶3,9¶              ¦ !line 4
      """)
  void aFileLoadsRightOrNamesWhatIsInDoubt(String text, String wanted) throws Exception {
    RecordRun run = load(job(), "a.csv", text.replace('¶', '\n'));
    if (wanted.startsWith("!")) {
      assertFails(run, "a.csv", wanted.substring(1));
    } else {
      assertThat(run.errors()).isEmpty();
      assertThat(table()).isEqualTo(wanted);
    }
  }

  @Test
  void aSkipOfZeroConfirmsTheFirstLineAndRebuildsNothing() throws Exception {
    load(job(), "a.csv", "land\nde\n");
    assertThat(load(job().set("skip", "0"), "b.csv", "land,2025\nfr,1\n").counts().read()).isOne();
    assertThat(table()).isEqualTo("land,2025 / de|null / fr|1");
  }

  @Test
  void preamblesCommentsAndEscapesAreDeclared() throws Exception {
    RecordJob.Builder job = job().set("skip", "1").set("comment", "#").set("escape", "\\");
    String text =
        """
        made by,"some tool
        # of what
        id,name
        1,"say \\"hi\\", \\\\"
        # a "remark
        2,a\\,b\\
        # c:\\temp
        """;
    load(job, "a.csv", text + "# cut");
    load(job, "a.csv", text + "# cut off\n3,\"x\n# y\"\n");
    assertThat(rows("id,name", "t"))
        .containsExactly("1|say \"hi\", \\", "2|a,b\n# c:\\temp", "3|x\n# y");
    assertThat(records(job).verify().ok()).isTrue();
  }

  @Test
  void aDottedColumnIsNoPathIntoAnother() throws Exception {
    load(job(), "a.csv", "x,x.1\n1,2\n");
    load(job(), "b.csv", "x\n3\n");
    assertThat(table()).isEqualTo("x,x.1 / 1|2 / 3|null");
  }

  @Test
  void aNameThatTheTargetRefusesIsBlamedOnTheHeaderEvenIfRowsMayBeRejected() throws Exception {
    RecordRun run =
        load(job().onError(OnError.REJECT), "a.csv", "id," + "n".repeat(1001) + "\n1,2\n");
    assertFails(run, "line 1: in the header", "[records.columns]");
    assertThat(run.errors().getFirst()).doesNotContain("footer");
  }
}
