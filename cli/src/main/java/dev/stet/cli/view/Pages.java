package dev.stet.cli.view;

import com.samskivert.mustache.Mustache;
import dev.stet.cli.text.Amounts;
import dev.stet.cli.text.Names;
import dev.stet.cli.text.Resources;
import java.io.StringReader;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** What the web pages share. The template engine escapes every value. */
final class Pages {
  private Pages() {}

  /** Beside the template's own, {@code values} has those of top.html: scripted and last. */
  static String fill(String template, String title, Instant now, Map<String, Object> values) {
    Map<String, Object> page = new HashMap<>(values);
    page.put("title", Names.shown(title));
    page.put("written", Amounts.date(now, "d MMM uuuu, HH:mm z"));
    return Mustache.compiler()
        .emptyStringIsFalse(true)
        .withLoader(name -> new StringReader(Resources.text(Pages.class, name)))
        .compile(Resources.text(Pages.class, template))
        .execute(page);
  }

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String when(Instant instant) {
    return Amounts.date(instant, "d MMM, HH:mm");
  }

  static String percent(double part, double whole) {
    return String.format(Locale.ROOT, "%.2f", whole <= 0 ? 0 : 100 * part / whole);
  }
}
