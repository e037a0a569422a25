package dev.stet.fingerprint;

/** The last step of the content digest: all lane digests in order, and then the length. */
final class RootHash {
  private final Blake2b hash = new Blake2b(Digest.BYTES, "stet.root.1");

  RootHash add(byte[] laneDigests) {
    hash.update(laneDigests);
    return this;
  }

  Digest finish(long length) {
    return Digest.of(hash.updateLong(length).finish());
  }
}
