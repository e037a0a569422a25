package dev.stet.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThinClientTest {
  private static final String[] API = {
    "dev.stet", "dev.stet.job", "dev.stet.report", "dev.stet.records"
  };

  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.stet");

  private static final DescribedPredicate<JavaClass> INTERNAL =
      JavaClass.Predicates.resideInAPackage("dev.stet..")
          .and(JavaClass.Predicates.resideOutsideOfPackages(API))
          .and(JavaClass.Predicates.resideOutsideOfPackage("dev.stet.cli.."));

  @Test
  void theCommandLineUsesOnlyTheApi() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.stet.cli..")
        .should()
        .dependOnClassesThat(INTERNAL)
        .check(ALL);
  }

  @Test
  void theApiShowsNoInternalType() {
    List<JavaClass> api =
        ALL.stream()
            .filter(
                type ->
                    List.of(API).contains(type.getPackageName())
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
            .toList();
    assertThat(api).isNotEmpty();
    assertThat(
            api.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)))
        .noneMatch(member -> member.getAllInvolvedRawTypes().stream().anyMatch(INTERNAL));
  }
}
