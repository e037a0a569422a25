package dev.stet.laws;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * Gives every property of this module its seed and its number of cases. The system property {@code
 * stet.laws.seed} picks other cases, and {@code stet.laws.times} multiplies their number, perhaps
 * by a fraction. A property that must try every value is exhaustive and sets no number. jqwik finds
 * this class through {@code META-INF/services}.
 */
public final class SeedAndTries implements AroundPropertyHook {
  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) throws Throwable {
    double times = Double.parseDouble(System.getProperty("stet.laws.times", "1"));
    context.attributes().setSeed(System.getProperty("stet.laws.seed", "1"));
    context
        .attributes()
        .tries()
        .ifPresent(tries -> context.attributes().setTries((int) Math.ceil(tries * times)));
    return property.execute();
  }
}
