/** Internal: templates, and the named parts of a recipe. */
@NullMarked
package dev.stet.recipe;

import org.jspecify.annotations.NullMarked;
