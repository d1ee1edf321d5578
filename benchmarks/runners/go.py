"""Nine packages of golang.org/x/crypto under go test."""

from dataclasses import replace

from .case import Case

_MODULE = "golang.org/x/crypto@v0.55.0"
_OPENPGP = ("", "/armor", "/elgamal", "/packet", "/s2k")
_PACKAGES = ("./argon2", "./bcrypt", *(f"./openpgp{it}" for it in _OPENPGP), "./scrypt", "./xts")

_CRYPTO = Case(
    name="crypto",
    setup=f'go mod download {_MODULE}; cp -r "$(go env GOMODCACHE)/{_MODULE}" project\n'
    "chmod -R u+w project",
    # Compiles but does not link, so that neither side pays for the other's build.
    build=f"go list -export -test -deps {' '.join(_PACKAGES)}",
    command=("go", "test", "-v", "-count=1", "-vet=off", "-p=1", *_PACKAGES),
    verdict=r"^ *--- (PASS|FAIL|SKIP): (\S+)",
    failure=r"^--- FAIL: ",
    breaking=(
        ("bcrypt/bcrypt.go", "len(password) > 72", "len(password) > 73"),
        ("openpgp/armor/armor.go", "crc&0x1000000 != 0", "crc&0x1000000 == 0"),
        ("xts/xts.go", "tweak[j] >> 7", "tweak[j] >> 6"),
    ),
    harmless=("scrypt/scrypt.go", "if N <= 1 ||", "if N < 2 ||"),
)

# Twice over, the tests take long enough to judge a green run by.
CASES = [_CRYPTO, replace(_CRYPTO, name="crypto-twice", command=(*_CRYPTO.command, "-count=2"))]
