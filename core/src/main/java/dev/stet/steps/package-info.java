/**
 * The steps of a pipeline: their order, where their state is, and what each hands to the next.
 *
 * <ul>
 *   <li>{@code StepOutputs} announces the names that a step's unfinished items may write, and the
 *       files that its finished items wrote.
 *   <li>{@code recipe.NameForecast} works out which items, groups and outputs may follow from a
 *       file that does not exist yet.
 *   <li>{@code StepInputs} follows the announcements of the steps in {@code from}. It says which
 *       items wait, and wakes them.
 *   <li>{@code InputFiles} holds the files of those steps, so that a few items can be examined
 *       again without a survey.
 *   <li>{@code NeededSteps} holds an item's dependencies against the announcements of any other
 *       step, whether or not {@code needs} names that step.
 *   <li>{@code execute.Slots} gives slots and memory to the deepest step, and then to the longest
 *       item. {@code execute.MemoryNeeds} says what an item needs.
 * </ul>
 */
@NullMarked
package dev.stet.steps;

import org.jspecify.annotations.NullMarked;
