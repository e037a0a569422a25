package dev.stet.laws;

import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * The laws of pipelines, with temporary steps, batches and retries. A temporary file has other
 * bytes each time that it is made again.
 */
class HeavyLawsTest extends PipelineLawsTest {
  @Override
  Arbitrary<ModelPipeline.Place> places() {
    return Arbitraries.oneOf(
        Arbitraries.just(ModelPipeline.Place.NOTHING), Arbitraries.of(ModelPipeline.Place.class));
  }

  @Override
  Arbitrary<ModelPipeline.Heavy> heavy() {
    Arbitrary<Integer> steps = Arbitraries.of(IntStream.range(0, 16).boxed().toList());
    return Combinators.combine(Arbitraries.of(1, 2, 3, 5, 6, 7, 7), steps, steps)
        .as(ModelPipeline.Heavy::new);
  }
}
