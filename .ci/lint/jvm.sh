# shellcheck shell=bash
java=crates/runners/src/jvm/java
jacoco=${tools:?}/jacoco
mkdir -p "$jacoco/classes"
version=$(grep -oP 'org.jacoco.core", "\K[^"]+' crates/runners/src/jvm/agent.rs)
core="<groupId>org.jacoco</groupId><artifactId>org.jacoco.core</artifactId><version>$version</version>"
sed "s|DEPENDENCIES|<dependency>$core</dependency>|" crates/runners/src/jvm/maven/fetch.xml >"$jacoco/pom.xml"
mvn --batch-mode --quiet --file "$jacoco/pom.xml" validate
# The agent has to run on Java 8, which newer compilers call obsolete.
javac --release 8 -Xlint:all,-options -Werror -cp "$jacoco/*" -d "$jacoco/classes" \
    "$java"/agent/firstfail/*.java "$java"/coverage/firstfail/jacoco/*.java
javac -Xlint:all -Werror -d "$jacoco/classes" tests/conformance/kits/jvm/project/*.java
# Google's rules come as warnings, which leave the exit code alone.
CONDA_PREFIX=$tools/checkstyle JAVA_HOME=$tools/checkstyle/lib/jvm \
    checkstyle -c /google_checks.xml "$java" tests/conformance/kits/jvm | tee "$jacoco/checkstyle.txt"
if grep --quiet WARN "$jacoco/checkstyle.txt"; then exit 1; fi
