package dev.stet.fingerprint;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.LongBuffer;

/** Every kernel in one JVM, whatever the CPU: the Vector API emulates widths that it lacks. */
final class AllKernels {
  private AllKernels() {}

  /** The width is a constant of the class, so each width needs a class loader of its own. */
  static Kernel vector(int bits) {
    URL core = Kernel.class.getProtectionDomain().getCodeSource().getLocation();
    System.setProperty(Kernels.BITS_PROPERTY, Integer.toString(bits));
    try {
      ClassLoader loader =
          new URLClassLoader(new URL[] {core}, ClassLoader.getPlatformClassLoader());
      Method door = loader.loadClass(Kernels.class.getName()).getDeclaredMethod("vector");
      door.setAccessible(true);
      Object kernel = door.invoke(null);
      Method compress =
          kernel
              .getClass()
              .getMethod("compress", long[].class, LongBuffer.class, long.class, long.class);
      compress.setAccessible(true);
      return (state, stripes, before, last) -> {
        try {
          compress.invoke(kernel, state, stripes, before, last);
        } catch (ReflectiveOperationException e) {
          throw new AssertionError(e);
        }
      };
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    } finally {
      System.clearProperty(Kernels.BITS_PROPERTY);
    }
  }
}
