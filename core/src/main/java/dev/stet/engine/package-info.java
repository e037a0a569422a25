/**
 * Wires the other packages together for one operation. {@link dev.stet.engine.Scheduler} holds the
 * algorithm by which an item comes to run.
 */
@NullMarked
package dev.stet.engine;

import org.jspecify.annotations.NullMarked;
