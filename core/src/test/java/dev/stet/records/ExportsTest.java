package dev.stet.records;

import static dev.stet.records.Column.Type.DATE;
import static dev.stet.records.Column.Type.DECIMAL;
import static dev.stet.records.Column.Type.INTEGER;
import static dev.stet.records.Column.Type.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stet.job.Option;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Exports that could be misread: each gives the right rows, or names the key that decides. */
class ExportsTest extends InFolder {
  private RecordJob.Builder with(Column column) {
    return bare().column(Column.of("id", TEXT)).column(column);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      locale   | de-DE         | INTEGER   |                    | 1.234                 | 1234
      locale   | de-DE         | DECIMAL   |                    | 1,234                 | 1.234
      locale   | de-DE         | DECIMAL   |                    | 1.5                   | !1.234,56
      locale   | de-DE         | DECIMAL   | 1,234.56           | 1,234                 | 1234
      locale   | de_CH.UTF-8   | DECIMAL   |                    | CHF 1’234.50          | 1234.50
      locale   | sv-SE         | DECIMAL   |                    | −1 234,50 kr          | -1234.50
      locale   | pl-PL         | DECIMAL   |                    | 12,50 zł              | 12.50
      locale   | en-US         | INTEGER   |                    | 1,234                 | 1234
      locale   | en            | DECIMAL   |                    | ₹12,34,567.00         | 1234567.00
      timezone | UTC           | DECIMAL   |                    | R$ 12,50              | 12.50
      timezone | UTC           | DECIMAL   |                    | -12.50 USD            | -12.50
      timezone | UTC           | DECIMAL   |                    | 5 MIO                 | !is not a number
      timezone | UTC           | DECIMAL   |                    | 12,50 zł              | !set locale
      timezone | UTC           | DECIMAL   |                    | n/a                   | !the key null
      timezone | UTC           | INTEGER   |                    | 12.000                | !is ambiguous
      timezone | UTC           | INTEGER   |                    | 4.00638E+12           | !lost its last digits
      null     | n/a           | DECIMAL   |                    | n/a                   | null
      null     | -             | TEXT      |                    | -                     | null
      timezone | UTC           | TEXT      |                    | ="001"                | 001
      timezone | UTC           | BOOLEAN   |                    | WAHR                  | !set locale
      locale   | de-DE         | BOOLEAN   |                    | WAHR                  | 1
      locale   | ru            | BOOLEAN   |                    | ложь                  | 0
      locale   | en-US         | DATE      |                    | 03/04/2026            | 2026-03-04
      locale   | en-GB         | DATE      |                    | 03/04/2026            | 2026-04-03
      locale   | en-GB         | DATE      |                    | 04/13/2026            | !not a time that exists
      locale   | en-GB         | DATE      | MM/dd/yyyy         | 03/04/2026            | 2026-03-04
      locale   | sv-SE         | DATE      |                    | 03/04/2026            | !is ambiguous
      timezone | UTC           | DATE      |                    | 3. März 2026          | !set locale
      locale   | de-DE         | DATE      |                    | Di., 3. März 2026     | 2026-03-03
      locale   | fr-FR         | DATE      |                    | mar. 1er déc. 2026    | 2026-12-01
      locale   | es-ES         | DATE      |                    | 3 de marzo de 2026    | 2026-03-03
      locale   | ru-RU         | DATE      |                    | 3 марта 2026 г.       | 2026-03-03
      locale   | ja-JP         | DATE      |                    | 2026年3月4日          | 2026-03-04
      timezone | UTC           | DATE      |                    | 46085                 | !format = "excel"
      timezone | UTC           | DATE      | excel              | 46085                 | 2026-03-04
      timezone | Europe/Berlin | TIMESTAMP | excel              | 46085.4166666667      | 2026-03-04T09:00:00.000000Z
      timezone | UTC           | DATE      | excel              | 0                     | !before March 1900
      timezone | UTC           | DATE      | dd/MM/yy           | 01/02/26              | 2026-02-01
      timezone | UTC           | DATE      | dd/MM/yy           | 01/02/85              | !may be 1985 or 2085
      timezone | UTC           | DATE      | d/M/y              | 1/2/85                | !first-year
      timezone | UTC           | DATE      | dd-MMM-yy          | 1 Feb 85              | !first-year
      first-year | 1920        | DATE      | EEE dd/MM/yy       | Fri 01/02/85          | 1985-02-01
      first-year | 1920        | DATE      | d/M/y              | 1/2/26                | 1926-02-01
      first-year | 2000        | DATE      | yyMMdd             | 850201                | 2085-02-01
      timezone | UTC           | TIMESTAMP |                    | infinity              | !null = ["infinity"]
      null     | infinity      | TIMESTAMP |                    | infinity              | null
      timezone | Europe/Dublin | TIMESTAMP | yyyy-MM-dd HH:mm z | 2026-07-01 12:00 IST  | 2026-07-01T11:00:00.000000Z
      timezone | Asia/Kolkata  | TIMESTAMP | yyyy-MM-dd HH:mm z | 2026-07-01 12:00 IST  | 2026-07-01T06:30:00.000000Z
      timezone | UTC           | TIMESTAMP | yyyy-MM-dd HH:mm z | 2026-07-01 12:00 IST  | !Set timezone
      timezone | Europe/London | TIMESTAMP |                    | 2026-07-01 12:00 BST  | 2026-07-01T11:00:00.000000Z
      timezone | UTC           | TIMESTAMP | yyyy-MM-dd HH:mm z | 2026-07-01 12:00 CET  | 2026-07-01T11:00:00.000000Z
      timezone | UTC           | TIMESTAMP |                    | 2026-07-01 12:00 CEST | 2026-07-01T10:00:00.000000Z
      timezone | UTC           | TIMESTAMP |                    | 7/13/2026 1:00 PM EDT | 2026-07-13T17:00:00.000000Z
      timezone | UTC           | TIMESTAMP | EEE MMM d HH:mm z yyyy | Thu Jan 1 12:00 EST 2026 | 2026-01-01T17:00:00.000000Z
      timezone | Asia/Shanghai | TIMESTAMP |                    | 2026-07-01 12:00 CST  | 2026-07-01T04:00:00.000000Z
      """)
  void aValueIsReadAsTheJobDeclares(
      String key, String setting, Column.Type type, String format, String text, String wanted)
      throws Exception {
    Column column = format == null ? Column.of("v", type) : Column.of("v", type).format(format);
    RecordRun run = load(with(column).set(key, setting), "1.tsv", "id\tv\na\t" + text + "\n");
    if (wanted.startsWith("!")) {
      assertFails(run, "in/1.tsv", wanted.substring(1));
    } else {
      assertThat(run.errors()).isEmpty();
      assertThat(rows("v", "t")).containsExactly(wanted);
    }
  }

  @Test
  void aPointIsNoFractionBesideDecimalCommasEvenIfBadRecordsAreRejected() throws Exception {
    RecordJob.Builder job = with(Column.of("v", DECIMAL)).onError(OnError.REJECT);
    assertFails(load(job, "1.tsv", "id\tv\na\t1.234\nb\t12,50\n"), "line 3", "locale");
    assertThat(load(job, "1.tsv", "id\tv\nb\t12,50\na\t1.234\n").counts().rejected()).isEqualTo(1);
    load(job, "2.tsv", "id\tv\nc\t1.234\n");
    assertThat(rows("id,v", "t")).containsExactly("b|12.50", "c|1.234");
  }

  @Test
  void aColumnKeepsItsOrderOfDayAndMonthAlsoWhenItsFileGrows() throws Exception {
    RecordJob.Builder job = with(Column.of("v", DATE));
    load(job, "1.csv", "id,v\na,13/04/2026\n");
    assertFails(
        load(job, "1.csv", "id,v\na,13/04/2026\nb,04/14/2026\n"),
        "line 3",
        "month first",
        "format");
    assertThat(rows("v", "t")).containsExactly("2026-04-13");
  }

  @Test
  void aQuoteInATsvFileSwallowsNoRows() throws Exception {
    String text = "id\tname\n1\t\"open\n2\tplain\n3\tpipe 3\"\n";
    assertFails(load(bare().onError(OnError.REJECT), "a.tsv", text), "line 2", "quote = \"\"");
    records(bare().set("quote", "")).apply();
    assertThat(rows("name", "t")).containsExactly("\"open", "pipe 3\"", "plain");
  }

  @Test
  void aDeclaredSeparatorAndQuoteAreUsedAndALineEndInACellIsKept() throws Exception {
    load(bare().set("separator", "#").set("quote", "'"), "a.txt", "id#v\r\n1#'a#\"b\r\nc'\r\n");
    assertThat(rows("id,v", "t")).containsExactly("1|a#\"b\r\nc");
  }

  @Test
  void namesThatDifferInMoreThanSpellingAreDifferentColumns() throws Exception {
    load(bare(), "1.jsonl", "{\"id\":1,\"A\":5,\"x_1_2\":1}\n{\"id\":2,\"A-\":7,\"x_12\":2}\n");
    assertThat(rows("A,\"A-\",x_1_2,x_12", "t")).containsExactly("5|null|1|null", "null|7|null|2");
  }

  @Test
  void twoDeclaredSpellingsNeverTakeEachOthersField() throws Exception {
    RecordJob.Builder job = with(Column.of("other", TEXT).from("Id"));
    load(job, "1.jsonl", "{\"id\":\"a\"}\n{\"id\":\"b\",\"Id\":\"x\"}\n");
    assertThat(rows("id,other", "t")).containsExactly("a|null", "b|x");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void aKeyThatRepeatsInAFileWithoutACursorFailsUnlessThatIsAccepted(int between) throws Exception {
    String others =
        IntStream.range(0, between).mapToObj(n -> n + ",x\n").collect(Collectors.joining());
    assertFails(
        load(bare(), "a.csv", "id,name\nk,ann\n" + others + "k,bob\n"),
        "a.csv",
        "such as k",
        "cursor",
        "repeated-keys");
    assertThat(rows("name", "t")).isEmpty();
    records(bare().set("accept", "repeated-keys")).apply();
    assertThat(rows("name", "t WHERE id = 'k'")).containsExactly("bob");
  }

  @Test
  void aRecordThatStandsTwiceLosesNothing() throws Exception {
    assertThat(load(bare(), "a.csv", "id,name\nk,ann\nk,ann\n").errors()).isEmpty();
  }

  @Test
  void aKeyThatASpreadsheetShortenedFailsEvenAloneInItsFile() throws Exception {
    assertFails(
        load(bare(), "a.csv", "id,name\n4.00638E+12,ann\n"), "4.00638E+12", "shortened-keys");
    assertThat(records(bare().set("accept", "shortened-keys")).apply().counts().inserted()).isOne();
  }

  @Test
  void aColumnOfNumbersHasOneCurrencyInAllItsFiles() throws Exception {
    RecordJob.Builder job = with(Column.of("v", DECIMAL));
    assertFails(load(job, "1.csv", "id,v\na,$10.00\nb,€10.00\n"), "line 3", "column v", "€", "$");
    assertThat(load(job, "1.csv", "id,v\na,$10.00\nb,2.50 USD\nc,7\n").errors()).isEmpty();
    assertFails(load(job, "2.csv", "id,v\nd,-¥10\n"), "2.csv", "mixed-currencies");
    records(job.set("accept", "mixed-currencies")).apply();
    assertThat(rows("v", "t")).containsExactly("-10", "10.00", "2.50", "7");
  }

  @Test
  void keysThatRepeatAcrossFilesOrUnderACursorAreNoCauseForAWarning() throws Exception {
    load(bare(), "a.csv", "id,at\n1,1\n");
    load(bare(), "b.csv", "id,at\n2,1\n1,2\n");
    write("c.csv", "id,at\n1,3\n1,4\n");
    records(bare().cursor("at")).apply(Option.YES);
    assertThat(rows("id,at", "t")).containsExactly("1|4", "2|1");
    assertThat(warnings).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Total,3\n", "Summe:,3", ",3\n\n", "(2 rows)\n", "a,b,c\n"})
  void aLastRowThatIsNoRecordAsksForFooter(String last) throws Exception {
    RecordRun run = load(bare(), "a.csv", "id,n\na,1\nb,2\n" + last);
    assertThat(run.errors().toString() + warnings).contains("line 4", "footer = 1");
    records(bare().set("footer", "1")).apply(Option.YES);
    assertThat(rows("id", "t")).containsExactly("a", "b");
  }

  @Test
  void aFooterOfZeroMakesTotalARecordAndRebuildsNothing() throws Exception {
    load(bare(), "a.csv", "id,n\nTotal,1\nShell,2\n");
    assertThat(load(bare().set("footer", "0"), "b.csv", "id,n\nTotal,3\n").counts().read())
        .isEqualTo(1);
    assertThat(rows("id,n", "t")).containsExactly("Shell|2", "Total|3");
  }

  @Test
  void aFileWithAFooterThatGrowsGivesTheRowsOfAWholeReading() throws Exception {
    RecordJob.Builder job = bare().set("footer", "2");
    load(job, "a.csv", "id\na\nb\nc\n");
    assertThat(load(job, "a.csv", "id\na\nb\nc\nd\n\"e\nf\"").counts().read()).isEqualTo(2);
    assertThat(rows("id", "t")).containsExactly("a", "b", "c");
    assertThat(records(job).verify().ok()).isTrue();
  }

  @Test
  void aFieldThatNoRecordHasFailsUntilOneHasIt() throws Exception {
    RecordJob.Builder job = with(Column.of("city", TEXT).from("user.ctiy"));
    write("1.jsonl", "{\"id\":1,\"user\":{\"city\":\"x\"}}\n");
    for (int run = 0; run < 2; run++) {
      assertFails(records(job).apply(), "user.ctiy. Did you mean user.city?", "optional");
    }
    assertThat(rows("id", "t")).isEmpty();
    assertThat(load(job, "2.jsonl", "{\"id\":2,\"user\":{\"ctiy\":null}}\n").counts().inserted())
        .isEqualTo(2);
    remove("2.jsonl");
    assertThat(load(job, "3.jsonl", "{\"id\":3}\n").errors()).isEmpty();
    assertThat(records(job).verify().ok()).isTrue();
  }

  @Test
  void anOptionalFieldMayBeMissingFromEveryFile() throws Exception {
    write("1.csv", "id\n1\n");
    load(with(Column.of("note", TEXT)).set("optional", "note"), "2.jsonl", "{\"id\":2}\n");
    assertThat(rows("id,note", "t")).containsExactly("1|null", "2|null");
  }

  @Test
  void theFieldOfDeletionsIsMissedOnlyBesideOneLikeIt() throws Exception {
    RecordJob.Builder job = bare().deleted("gone");
    assertThat(load(job, "1.jsonl", "{\"id\":1}\n").errors()).isEmpty();
    assertThat(warnings).singleElement().asString().contains("gone");
    assertFails(
        load(job, "2.jsonl", "{\"id\":1,\"is_deleted\":true}\n"), "gone. Did you mean is_deleted?");
  }

  @Test
  void shortRowsLoadWithAWarningAndRepeatedNamesAreNumbered() throws Exception {
    load(bare(), "a.csv", "id,n,n\na,1,2\nb,3\nID,N,N\nc\n");
    assertThat(rows("id,n_1,n_2", "t")).containsExactly("a|1|2", "b|3|null", "c|null|null");
    assertThat(warnings).singleElement().asString().contains("a.csv: line 3, like 1 more");
  }

  @Test
  void aSecondHeaderInAnotherOrderFailsItsFile() throws Exception {
    assertFails(load(bare(), "a.csv", "id,n\na,1\nn,id\n2,b\n"), "line 3", "another order");
  }

  @Test
  void aFileWithoutAHeaderAsksForOneAndThenLoads() throws Exception {
    RecordJob.Builder job = with(Column.of("n", INTEGER));
    assertFails(load(job, "a.csv", "a;1\nb;2\n"), "the key header");
    records(job.set("header", "id", "n")).apply(Option.YES);
    assertThat(rows("id,n", "t")).containsExactly("a|1", "b|2");
    assertFails(load(job, "b.csv", "c;2,0\n"), "separator = ");
  }

  @Test
  void aBrokenCharacterInUtf16SpoilsOnlyItsRecord() throws Exception {
    byte[] bytes = "id,v\n1,?\n2,é\n".getBytes("UTF-16BE");
    bytes["id,v\n1,".length() * 2] = (byte) 0xD8;
    write("a.csv", bytes);
    assertThat(
            records(bare().set("encoding", "UTF-16BE").onError(OnError.REJECT))
                .apply()
                .counts()
                .rejected())
        .isEqualTo(1);
    assertThat(rows("id,v", "t")).containsExactly("2|é");
  }
}
