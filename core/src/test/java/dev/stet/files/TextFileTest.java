package dev.stet.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TextFileTest {
  private static final String TEXT = "Größe = 表 😀 \uFFFD\n";

  private static String decode(byte[] content, String declared) throws IOException {
    TextFile file =
        TextFile.open(
            new ByteArrayInputStream(content), declared == null ? null : Charset.forName(declared));
    byte[] bytes = file.bytes().readAllBytes();
    return file.decode(bytes, 0, bytes.length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aMarkDecidesEvenAgainstADeclaredCharset(String charset) throws IOException {
    byte[] content = ("\uFEFF" + TEXT).getBytes(charset);
    assertThat(TextFile.read(content)).isEqualTo(TEXT);
    assertThat(decode(content, "windows-1251")).endsWith(TEXT);
  }

  @ParameterizedTest
  @CsvSource({"windows-1250, Łódź", "Shift_JIS, 表示", "UTF-16LE, Ā表", "IBM037, Größe"})
  void aDeclaredCharsetIsUsed(String charset, String word) throws IOException {
    assertThat(decode(word.getBytes(charset), charset)).isEqualTo(word);
  }

  @Test
  void whatIsNotUtf8IsAnErrorThatNamesItsLine() throws IOException {
    byte[] content = "a\r\n\r\nÖl €".getBytes("windows-1252");
    assertThatIOException().isThrownBy(() -> decode(content, null));
    assertThatIOException()
        .isThrownBy(() -> TextFile.read(content))
        .withMessageContaining("line 3 is not UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a", "ab", "é", "\0\0\0\0é"})
  void aFileWithoutAMarkIsUtf8(String text) throws IOException {
    assertThat(TextFile.read(text.getBytes("UTF-8"))).isEqualTo(text);
  }

  @Test
  void brokenUtf16IsAnError() {
    byte[] loneSurrogate = {-2, -1, (byte) 0xDC, 0, 0, 'a'};
    assertThatIOException()
        .isThrownBy(() -> TextFile.read(loneSurrogate))
        .withMessageContaining("UTF-16BE");
  }
}
