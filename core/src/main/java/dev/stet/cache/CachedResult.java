package dev.stet.cache;

import dev.stet.dependency.Dependency;
import dev.stet.dependency.ResultOrigin;
import dev.stet.files.Names;
import dev.stet.fingerprint.Digest;
import dev.stet.manifest.DependencyCodec;
import dev.stet.manifest.Entry;
import dev.stet.manifest.Packer;
import dev.stet.manifest.Unpacker;
import dev.stet.report.Usage;
import java.util.List;

/**
 * What a cache records of one result.
 *
 * @param key see {@link CacheKeys}. It is {@link #UNSERVED} if only a rollback may use the files.
 * @param outline what of the key can be known without reading the input
 * @param storedAt when it came into the cache, in milliseconds. Its files are named after that.
 * @param item the key of the item that made it
 * @param main the main output of that item
 * @param madeAt when its command ran
 * @param own its dependencies, apart from those in the set
 * @param set the name of a stored set of further dependencies, or empty
 */
public record CachedResult(
    Digest key,
    long outline,
    long storedAt,
    String item,
    String main,
    long madeAt,
    long millis,
    Usage usage,
    String facts,
    List<CachedFile> files,
    List<Dependency> own,
    String set,
    ResultOrigin origin) {
  static final Digest UNSERVED = Dependency.NO_VALUE;

  /** A result that is known only by its files and what its command reported. */
  public static CachedResult of(Entry entry, List<CachedFile> files) {
    Entry.Made made = entry.made();
    return new CachedResult(
        UNSERVED,
        0,
        0,
        entry.key(),
        made == null ? "" : made.output(),
        made == null ? 0 : made.firstAt(),
        entry.millis(),
        entry.usage(),
        made == null ? "" : made.facts(),
        files,
        List.of(),
        "",
        ResultOrigin.HERE);
  }

  CachedResult servedFor(
      Digest asked, long itsOutline, List<Dependency> some, String others, ResultOrigin from) {
    return new CachedResult(
        asked,
        itsOutline,
        storedAt,
        item,
        main,
        madeAt,
        millis,
        usage,
        facts,
        files,
        some,
        others,
        from);
  }

  CachedResult unserved() {
    return servedFor(UNSERVED, 0, List.of(), "", ResultOrigin.HERE);
  }

  CachedResult stored(long time) {
    return new CachedResult(
        key, outline, time, item, main, madeAt, millis, usage, facts, files, own, set, origin);
  }

  /** Whether both answer the same question, so that the later one takes the other's place. */
  boolean hasSameCauses(CachedResult other) {
    return !key.equals(UNSERVED)
        && key.equals(other.key)
        && set.equals(other.set)
        && own.equals(other.own)
        && origin.equals(other.origin);
  }

  long bytes() {
    return files.stream().filter(CachedFile::isFile).mapToLong(CachedFile::size).sum();
  }

  /** The name under which the list with this name holds the content of one of the files. */
  String nameOf(String list, CachedFile file) {
    return Eviction.contentName(list, storedAt, file.digest());
  }

  /** Whether a link among the files leads out of {@code out}, by a relative path. */
  boolean linksOutside() {
    return files.stream()
        .filter(file -> file.isLink() && !file.target().startsWith("/"))
        .anyMatch(
            link ->
                Names.isWithin(
                    Names.normalize(Names.join(Names.folder(link.name()), link.target())), ".."));
  }

  void write(Packer to) {
    to.digest(key).word(outline).word(storedAt).text(item).text(main).word(madeAt).count(millis);
    to.usage(usage).text(facts).list(files, file -> file.write(to));
    DependencyCodec.write(to, own);
    to.text(set).texts(origin.places());
  }

  static CachedResult read(Unpacker from) {
    return new CachedResult(
        from.digest(),
        from.word(),
        from.word(),
        from.text(),
        from.text(),
        from.word(),
        from.count(),
        from.usage(),
        from.text(),
        from.list(() -> CachedFile.read(from)),
        DependencyCodec.list(from),
        from.text(),
        new ResultOrigin(from.texts()));
  }
}
