package dev.stet.records;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayersTest {
  private static final List<String> LOWEST_FIRST =
      List.of("value", "read", "map", "sql", "store", "load", "init");
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.stet");

  @Test
  void eachInternalPackageUsesOnlyThoseBeneathIt() {
    List<String> above = new ArrayList<>(List.of("dev.stet.records"));
    for (String layer : LOWEST_FIRST.reversed()) {
      ArchRuleDefinition.noClasses()
          .that()
          .resideInAPackage("dev.stet.records." + layer)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(CORE);
      above.add("dev.stet.records." + layer);
    }
  }

  @Test
  void aSheetOfRowsUsesOnlyTheReadersOfFiles() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideInAPackage("dev.stet.store")
        .should()
        .dependOnClassesThat(
            JavaClass.Predicates.resideInAnyPackage("dev.stet.records..", "java.sql..")
                .and(
                    JavaClass.Predicates.resideOutsideOfPackages(
                        "dev.stet.records.read", "dev.stet.records.value")))
        .check(CORE);
  }

  @Test
  void onlyJobFilesAndPipelinesUseRecordJobsAndNothingUsesADriver() {
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackage("dev.stet.records..")
        .and()
        .haveNameNotMatching(
            "dev[.]stet[.](JobFile|RecordJobFile|Pipeline|steps[.]Step|engine[.]RecordStep|store[.]Sheet(File)?)([$].*)?")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.stet.records..", "java.sql..")
        .check(CORE);
    ArchRuleDefinition.noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.sqlite..", "org.postgresql..", "org.mariadb..")
        .check(CORE);
  }
}
