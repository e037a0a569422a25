/**
 * API: what the operations tell their caller. Records here may gain components, so read them
 * through their accessors and do not construct them or match them by pattern. Enums may gain
 * constants. Paths are strings that keep every byte of a name: {@code FileNames} turns one into a
 * {@code Path}.
 */
@NullMarked
package dev.stet.report;

import org.jspecify.annotations.NullMarked;
