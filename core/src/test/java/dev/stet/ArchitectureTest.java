package dev.stet;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may use only those before it. The API's entry point, dev.stet, comes last. */
  private static final List<String> ORDER =
      List.of(
          "system",
          "fingerprint",
          "job",
          "files",
          "settings",
          "report",
          "store",
          "recipe",
          "dependency",
          "manifest",
          "process",
          "plan",
          "upgrade",
          "steps",
          "execute",
          "cache",
          "apply",
          "inspect",
          "engine");

  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.stet");

  @Test
  void dependenciesPointOneWay() {
    for (int i = 0; i < ORDER.size(); i++) {
      String[] later =
          Stream.concat(
                  Stream.of("dev.stet"),
                  ORDER.stream().skip(i + 1).map(name -> "dev.stet." + name + ".."))
              .toArray(String[]::new);
      ArchRuleDefinition.noClasses()
          .that()
          .resideInAPackage("dev.stet." + ORDER.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(CORE);
    }
  }

  @Test
  void planTouchesNoFileItself() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.stet.plan..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Files.class, File.class)
        .check(CORE);
  }

  @Test
  void onlyTheWiringKnowsSlurm() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackages("dev.stet.engine", "dev.stet.execute.slurm")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.stet.execute.slurm")
        .check(CORE);
  }

  @Test
  void onlyOnePackageKnowsTheSdkAndItHasOneWayIn() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackage("dev.stet.store.s3")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage("software.amazon..", "dev.stet.store.s3")
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("Connections"))))
        .check(CORE);
  }

  @Test
  void noPackagesFormACycle() {
    SlicesRuleDefinition.slices().matching("dev.(**)").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void coreNeverPrintsOrExits() {
    ArchRuleDefinition.noClasses()
        .should()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(CORE);
  }
}
