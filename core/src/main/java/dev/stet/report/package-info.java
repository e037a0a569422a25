/**
 * API: what the operations tell their caller. Records here may gain components, so read them
 * through their accessors and do not construct them.
 */
@NullMarked
package dev.stet.report;

import org.jspecify.annotations.NullMarked;
