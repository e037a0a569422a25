/**
 * Finds out which files besides its input a result came from, and whether they have changed.
 *
 * <ul>
 *   <li>{@code AccessLog} looks at each traced path while the command waits in its call.
 *   <li>{@code TraceAnalysis} turns those accesses into facts.
 *   <li>{@code BatchCheck}, {@code RecipeDependencies} confirm that the facts held until the
 *       command ended.
 *   <li>{@code FellowInputs} takes the other items' files out of what a batch's command used.
 *   <li>{@code SetSharing} stores what items have in common once.
 *   <li>{@code DependencyRules} says whether a changed fact is certain, in doubt, or nothing.
 *   <li>{@code DependencyCheck} applies those rules to one item.
 *   <li>{@code OwnWrites} knows what the job's own commands wrote.
 *   <li>{@code DependencyInference} gives facts to an item that did not run: a copy, an adopted
 *       output, or one that a trial cleared.
 * </ul>
 */
@NullMarked
package dev.stet.dependency;

import org.jspecify.annotations.NullMarked;
