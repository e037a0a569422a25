/**
 * API: a file job and its operations. Start at {@link dev.stet.Stet}. Of the packages below this
 * one, only {@code job}, {@code report} and {@code records} are API. The others may change in any
 * version, even where a class is public.
 */
@NullMarked
package dev.stet;

import org.jspecify.annotations.NullMarked;
