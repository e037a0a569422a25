# shellcheck shell=sh
# Sourced by the scripts at the top level. Points JAVA_HOME and PATH at a JDK 25 or later.

is_jdk25() {
  [ -x "$1/bin/javac" ] && [ -r "$1/release" ] &&
    [ "$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")" -ge 25 ] 2>/dev/null
}

find_jdk() {
  on_path=$(command -v javac) && on_path=$(readlink -f "$on_path")
  for jdk in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/java/* /opt/*jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_jdk25 "$jdk"; then
      export JAVA_HOME="$jdk" PATH="$jdk/bin:$PATH"
      return
    fi
  done
  echo "stet: building needs a JDK 25 or later. Install one (https://adoptium.net) and set JAVA_HOME to it." >&2
  exit 5
}
