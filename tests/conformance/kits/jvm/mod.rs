//! Maven and Gradle.
