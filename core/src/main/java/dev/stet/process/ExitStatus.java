package dev.stet.process;

/** Puts an exit status into words. As in a shell, death by a signal is 128 plus its number. */
final class ExitStatus {
  static final int NOT_FOUND = 127;

  private ExitStatus() {}

  static String describe(int status) {

    String meaning =
        switch (status) {
          case 126 -> " (a program cannot be executed)";
          case NOT_FOUND -> " (a program or a script's interpreter was not found)";
          case 137 -> " (killed, perhaps for want of memory)";
          case 139 -> " (a segmentation fault)";
          case 141 -> " (it wrote to a pipe that nothing reads)";
          default -> "";
        };
    return "exited with status " + status + meaning;
  }
}
