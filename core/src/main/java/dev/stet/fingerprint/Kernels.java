package dev.stet.fingerprint;

/** The door to the kernels. */
final class Kernels {
  static final Kernel SCALAR = new ScalarKernel();

  private Kernels() {}
}
