"""Apache Commons CSV under Maven, and Commons Codec under Gradle.

Codec's sources and tests are its own, but it is built with Maven, so the setup writes a minimal
`build.gradle` after its POM. Gradle leaves a daemon running, which `gradle --stop` ends.
"""

from .case import Case

_COPY = "mvn -q org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy -DoutputDirectory=."
_SETUP = f"""
for kind in sources test-sources; do
    {_COPY} -Dartifact=org.apache.commons:commons-csv:1.14.1:jar:$kind
done
mkdir -p project/src/{{main,test}}; cd project
unzip -q ../*1-sources.jar -d src/main/java 'org/*'
unzip -q ../*test-sources.jar -d src/test/java '*.java'
unzip -q ../*test-sources.jar -d src/test/resources 'org/*' -x '*.java' '*.gz'
unzip -qj ../*1-sources.jar '*/pom.xml' '*/LICENSE.txt' '*/NOTICE.txt'
printf 'target/\\nfirstfail.toml\\n' > .gitignore
"""
_CODE = "src/main/java/org/apache/commons/csv/"
_GRADLE_BUILD = """
plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:5.13.1'
    testImplementation 'org.apache.commons:commons-lang3:3.18.0'
    testImplementation 'commons-io:commons-io:2.20.0'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
tasks.withType(JavaCompile).configureEach { options.encoding = 'UTF-8' }
test {
    useJUnitPlatform()
    exclude '**/*PerformanceTest.class'
    testLogging.events 'passed', 'failed', 'skipped'
}
"""
_CODEC_SETUP = f"""
for kind in sources test-sources; do
    {_COPY} -Dartifact=commons-codec:commons-codec:1.19.0:jar:$kind
done
mkdir -p project/src/{{main,test}}; cd project
unzip -q ../*0-sources.jar -d src/main/java '*.java'
unzip -q ../*0-sources.jar -d src/main/resources 'org/*' -x '*.java'
unzip -q ../*test-sources.jar -d src/test/java '*.java'
unzip -q ../*test-sources.jar -d src/test/resources 'org/*' -x '*.java'
printf 'build/\\n.gradle/\\nfirstfail.toml\\n' > .gitignore
echo "rootProject.name = 'commons-codec'" > settings.gradle
cat > build.gradle <<'END'{_GRADLE_BUILD}END
"""
_CODEC = "src/main/java/org/apache/commons/codec/"

CASES = [
    Case(
        name="commons-csv",
        setup=_SETUP,
        command=("mvn", "-B", "test", "-Dsurefire.reportFormat=plain", "-Dsurefire.useFile=false"),
        verdict=r"^\[\w+\] (org\.\S+.*?) (?:-- Time elapsed: \S+ s ?|(?=skipped))(.*)",
        failure=r"<<< (?:FAILURE|ERROR)",
        breaking=(
            (_CODE + "CSVRecord.java", "0 <= index && index", "0 < index && index"),
            (_CODE + "Lexer.java", "ch == quoteChar || ch == commentStart", "ch == quoteChar"),
            (_CODE + "CSVRecord.java", "return characterPosition;", "return bytePosition;"),
        ),
        harmless=(_CODE + "CSVRecord.java", "return comment != null;", "return null != comment;"),
        learn="run",
    ),
    Case(
        name="commons-codec",
        setup=_CODEC_SETUP,
        # Otherwise only the first side to meet an edit would compile it.
        build="gradle -q testClasses",
        command=("gradle", "--console=plain", "--no-build-cache", "cleanTest", "test"),
        # A parameterized test goes by its number, since its arguments may print as addresses.
        verdict=r"^(\w+ > .*?)(?:(?<=\d\]) .*)? (PASSED|FAILED|SKIPPED)$",
        failure=r" > .* FAILED$",
        breaking=(
            (_CODEC + "language/Soundex.java", "ch == 'H' || ch == 'W'", "ch == 'H'"),
            (_CODEC + "net/URLCodec.java", "b = '+';", "b = ' ';"),
            (_CODEC + "binary/Hex.java", "(len & 0x01) != 0", "(len & 0x01) > 1"),
        ),
        harmless=(_CODEC + "binary/Hex.java", "digit == -1", "digit < 0"),
        learn="run",
    ),
]
