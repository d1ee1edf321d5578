"""Apache Commons CSV under Maven."""

from .case import Case

_COPY = "mvn -q org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=."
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
]
