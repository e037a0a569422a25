package dev.stet.records.value;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives an abbreviation such as IST the meaning that it has in the job's zone, or its only one. */
final class ZoneNames {
  private static final int MONTHS_APART = 6;
  private static final int MAX_CACHED = 1000;

  /** A zone's standard time, or its summer time. */
  private record Use(ZoneId zone, boolean summer) {
    ZoneOffset offset(Instant at) {
      ZoneRules rules = zone.getRules();
      if (summer && rules.isDaylightSavings(at)) {
        return rules.getOffset(at);
      }
      int savings = summer ? TimeZone.getTimeZone(zone).getDSTSavings() / 1000 : 0;
      return ZoneOffset.ofTotalSeconds(rules.getStandardOffset(at).getTotalSeconds() + savings);
    }

    String name() {
      return TimeZone.getTimeZone(zone).getDisplayName(summer, TimeZone.SHORT, Locale.ENGLISH);
    }
  }

  /** Java has a name for summer time even in a zone that keeps none, so such names are left out. */
  private static final Map<String, List<Use>> USES =
      ZoneId.getAvailableZoneIds().stream()
          .filter(id -> id.contains("/") && !id.startsWith("SystemV/"))
          .map(ZoneId::of)
          .flatMap(zone -> Stream.of(new Use(zone, false), new Use(zone, true)))
          .filter(use -> !use.summer() || hasSummerTime(use.zone(), Instant.now()))
          .collect(Collectors.groupingBy(Use::name));

  private final ZoneId home;
  private final Map<String, ZoneOffset> byNameAndDay = new HashMap<>();

  ZoneNames(ZoneId home) {
    this.home = home;
  }

  private static boolean hasSummerTime(ZoneId zone, Instant around) {
    ZoneRules rules = zone.getRules();
    return rules.isDaylightSavings(around)
        || rules.isDaylightSavings(around.atZone(zone).plusMonths(MONTHS_APART).toInstant())
        || TimeZone.getTimeZone(zone).useDaylightTime();
  }

  static boolean isKnown(String word) {
    return USES.containsKey(word.toUpperCase(Locale.ROOT));
  }

  OffsetDateTime place(LocalDateTime local, String word, String written) {
    String name = word.toUpperCase(Locale.ROOT);
    if (byNameAndDay.size() == MAX_CACHED) {
      byNameAndDay.clear();
    }
    return local.atOffset(
        byNameAndDay.computeIfAbsent(
            name + local.toLocalDate(),
            _ -> offset(name, local.atZone(home).toInstant(), written)));
  }

  private ZoneOffset offset(String name, Instant at, String written) {
    for (Use use : List.of(new Use(home, false), new Use(home, true))) {
      if (use.name().equals(name) && (!use.summer() || hasSummerTime(home, at))) {
        return use.offset(at);
      }
    }
    List<Use> uses = USES.getOrDefault(name, List.of());
    List<ZoneOffset> meanings =
        uses.stream().map(use -> use.offset(Instant.now())).distinct().toList();
    // A few places have moved to another zone since. If most have, the name meant something else.
    if (meanings.size() == 1
        && 2 * uses.stream().filter(use -> meanings.contains(use.offset(at))).count()
            > uses.size()) {
      return meanings.getFirst();
    }
    throw BadRecord.of(
            written,
            "is ambiguous: %s %s. Set timezone to a zone that uses it, such as timezone = \"%s\""
                .formatted(
                    name,
                    uses.isEmpty()
                        ? "is not the name of a known time zone"
                        : "has more than one meaning",
                    uses.stream()
                        .map(use -> use.zone().getId())
                        .sorted()
                        .findFirst()
                        .orElse("Europe/London")))
        .needingKey();
  }
}
