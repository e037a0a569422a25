package dev.stet.records;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import org.junit.jupiter.api.Test;

class LayersTest {
  @Test
  void nothingElseUsesRecordJobsOrAnyDriver() {
    JavaClasses core =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.stet");
    ArchRuleDefinition.noClasses()
        .that()
        .resideOutsideOfPackage("dev.stet.records..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.stet.records..", "java.sql..")
        .check(core);
    ArchRuleDefinition.noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.sqlite..", "org.postgresql..", "org.mariadb..")
        .check(core);
  }
}
