package dev.stet.laws;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * Seeds every law, and multiplies its tries by the system property {@code stet.laws.times}. The
 * property {@code stet.laws.seed} gives other cases.
 */
final class Effort implements AroundPropertyHook {
  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) throws Throwable {
    context.attributes().setSeed(System.getProperty("stet.laws.seed", "1"));
    context
        .attributes()
        .setTries(
            context.attributes().tries().orElseThrow() * Integer.getInteger("stet.laws.times", 1));
    return property.execute();
  }
}
