"""Where languages and programs take a credential. To cover one more, add a row."""

from baker.redact.form import Form, Option
from baker.redact.secret import Secret
from baker.redact.values import LONG, MEDIUM, SHORT

_QUOTE = r"""(?:\\{0,3}+["'])?"""
_NAME = rf"{_QUOTE}(?P<name>[\w./:@-]{{1,100}}+){_QUOTE}"
_IS = rf"{_QUOTE}(?: {{0,20}}+(?:=>|[:=]) {{0,20}}+| )"
# Between two fields: also a comment, and what a diff or a numbered listing opens a line with.
_NEXT = r"(?:[\s,+\u21920-9-]|\\[nr]|#.{0,100}+){1,80}+"
_NAME_FIELD = rf"(?:name|key){_IS}{_NAME}"
_OTHER_FIELD = rf"(?:{_QUOTE}(?:type|vault-name|description){_IS}\S{{1,60}}+{_NEXT})?"
_VALUE_FIELD = rf"{_QUOTE}\w{{0,10}}:?value{_IS}(?:[|>]-?\s+)?"
_TAG_END = r"[^<>]{0,200}+>\s{0,80}+"
_TEXT = r"(?:<!\[CDATA\[)?+(?=[^<]{1,8000}+</)"

# Tried only where the text has a credential's name.
_WITH_A_NAME = (
    # A name and its value as two fields: Kubernetes, ECS, XML attributes.
    Form(
        "value",
        f"(?i){_NAME_FIELD}{_NEXT}{_OTHER_FIELD}{_VALUE_FIELD}",
    ),
    Form(
        "value",
        rf"(?i)value{_IS}(?=[^\s}}>]{{1,200}}+\s{{1,80}}+{_QUOTE}{_NAME_FIELD})",
        evidence=SHORT,
    ),
    Form("</", f"<{_NAME}{_TAG_END}{_TEXT}", ends=r"<\]"),
    Form("</", f" (?:name|key)={_NAME}{_TAG_END}{_TEXT}", evidence=SHORT, ends=r"<\]"),
    Form("</", rf"(?:name|key)[>=]{_NAME}<?{_TAG_END}<(?:string|(?:\w+-)?value)>", ends="<"),
)

_ACCOUNT = r"\b(?:(?:create|alter) (?:user|role|login)|grant)\s[^;]{0,200}?"
_QUERY = r"(?:[?&;]|\\u0026)"
_QUERY_ENDS = "&#)<>"
_USER_ARGUMENT = r"""["'][^"'\n]{0,80}+["'], ?(?=["'])"""
_ECHO = r"\b(?:echo|printf)(?: -n| .?%s(?:\\n)?.?)? "
_PIPED_TO = r"(?=[^\n|]{1,200}+\|[^\n|]{0,200}?(?:%s))"
# After an option, on a command line or in a list of arguments.
_GAP = r"""(?:["'],\s{0,40}+|[ =](?:\\\r?\n {0,40}+)?)"""
_AND = r"""[\s"',\\]{1,40}+"""
_ARGUMENT = rf"""[^\s"',]{{1,200}}+{_AND}"""
_HOST_OR_OPTION = rf"(?:(?:-[\w-]{{1,40}}+{_AND}(?!-)|(?=\S{{0,60}}[-.:$])){_ARGUMENT})"
_NO_PORT = r"(?![0-9]{2,5}\b)"
_WORD = r"\S{1,200}+ "

# A keyword here opens with a whole word, by which it is looked up.
_FORMS = (
    # Docker, Terraform, and the shells that assign without an equals sign.
    Form("env|setenv|arg", rf"\b(?:ENV|ARG|setenv|SetEnv) {{1,20}}{_NAME} {{1,40}}+"),
    Form("setx", f"(?i)setx (?:/m )?{_NAME} "),
    Form("set -", rf"set(?: -[gxUl]{{1,3}}| --export| --global){{1,3}} {_NAME} "),
    Form("config set|configure set|secrets set", f"(?:config|configure|secrets) set {_NAME} "),
    Form('variable "', rf"variable {_NAME} \{{[^{{}}]{{0,200}}?default ++= "),
    # SQL, connection strings and password files.
    Form("identified by", "IDENTIFIED BY (?:PASSWORD )?+", ends=";"),
    Form(
        "identified by|identified with",
        rf"(?i){_ACCOUNT}identified (?:with {_WORD})?by (?:password )?+",
        ends=";",
    ),
    Form("identified by '", "identified by (?=')", evidence=MEDIUM),
    Form("password '", f"(?i)(?:{_ACCOUNT}|with |encrypted )password (?=')"),
    Form("set password", rf"(?i)set password for {_WORD}= (?:password\()?"),
    Form("login ", r"(?:machine \S{1,100}|default)\s+login \S{1,100}\s+password "),
    Form("pwd={", r"(?i)pwd=\{", ends="}"),
    Form("tcp(", r":(?=[^\s:]{1,100}@tcp\()", ends="@"),
    Form("jdbc|sqlplus", r"(?::thin:|sqlplus (?:-\w )?)\w{1,100}/", ends="@"),
    Form("5432", r"[\w*]:5432:[\w*-]{1,60}:[\w*-]{1,60}:", evidence=SHORT),
    # Signed URLs.
    Form("sig=|u0026sig=", f"{_QUERY}sig=", "signature", MEDIUM, _QUERY_ENDS),
    Form(
        "signature=|u0026signature=",
        rf"{_QUERY}(?i:(?:x-\w+-)?signature)=",
        "signature",
        MEDIUM,
        _QUERY_ENDS,
    ),
    Form("code=", "[?&]code=", "credential", LONG, _QUERY_ENDS),
    # A user and a password as two arguments.
    Form(
        "auth=(|basicauth(|setbasicauth(|httpbasicauth(|login(|networkcredential(|getconnection(",
        rf"(?:uth=?\(|login\(|Credential\(|getConnection\({_WORD}){_USER_ARGUMENT}",
        evidence=SHORT,
    ),
    # Standard input.
    Form("password-stdin|sudo -s", _ECHO + _PIPED_TO % "--password-stdin|sudo -S", ends="|"),
    Form("with-token", _ECHO + _PIPED_TO % "--with-token", "token", ends="|"),
    Form(
        "secret set|secret put|secret create|secrets create",
        _ECHO + _PIPED_TO % " secrets? (?:set|put|create)",
        "secret",
        ends="|",
    ),
    Form("chpasswd", rf"{_ECHO}{_QUOTE}\w{{1,40}}:" + _PIPED_TO % "chpasswd", ends="|"),
    Form("password-stdin|with-token|sudo -s", r"(?:-stdin|-token|sudo -S)[^\n<]{0,100}<<< ?"),
    # Programs that take their secret at a certain position.
    Form("sshpass", rf"""sshpass["', ]{{1,4}}-p{_GAP}?"""),
    Form('login |login"', rf"login{_AND}{_HOST_OR_OPTION}{{0,8}}?-p{_GAP}{_NO_PORT}"),
    Form("htpasswd", rf"htpasswd -(?=\w*b)(?=\w*n)\w{{1,8}} (?:-C \d+ )?+{_WORD}"),
    Form("htpasswd", rf"htpasswd(?: -[a-mo-zA-Z]{{1,8}}| \d+){{1,4}}+ {_WORD}{_WORD}"),
    Form("openssl", r"-pass\w{0,4} .?pass:|openssl passwd(?: -salt \S+| -\w+){0,4}+ "),
    Form("rabbitmqctl", f"rabbitmqctl (?:add_user|change_password) {_WORD}"),
    Form("net use", rf"net (?:user |use [^\n]{{0,100}}?/user:){_WORD}", evidence=SHORT),
    Form("poetry config", f"poetry config (?:pypi-token|http-basic{_WORD}){_WORD}"),
    Form("bundle config", r"bundle config [^\n:]{1,100}+:", evidence=SHORT),
    Form("composer config", rf"-(?:oauth|token)\.{_WORD}", "token", MEDIUM),
    Form("pulumi", f"pulumi config set --secret {_WORD}", "secret"),
    Form("secrets set", r"secrets set \w{1,100}=", "secret"),
    Form("secret set", rf"secret set (?:.|\\\n){{0,200}}? (?:-b|--body|--value){_GAP}", "secret"),
    Form("vault login", "vault login ", "token", MEDIUM),
    Form("securestring", r"(?i)ConvertTo-SecureString (?:-\w+ ){0,3}+"),
    # Programs that take it after an option. `find` and `docker run` often name mysql too.
    Option(
        "mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlsh|mariadb|mariadb-dump",
        r"-p(?!rint|rune|erm\b|ath\b|[0-9]+:[0-9])",
    ),
    Option("7z|7za|rar|unrar", "-p"),
    Option(
        "mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|cqlsh|twine|useradd",
        f"-p{_GAP}{_NO_PORT}",
    ),
    Option("redis-cli|valkey-cli", f"-a{_GAP}"),
    Option("sqlcmd|bcp|mosquitto_pub|mosquitto_sub|ipmitool|zip|unzip", f"-P{_GAP}?"),
    Option("ldapsearch|ldapadd|ldapmodify|ldapdelete|add-generic-password", f"-w{_GAP}"),
    Option("ssh-keygen", f"-N{_GAP}"),
    Option("openssl", f"-k{_GAP}"),
    Option("smbclient", r"-U ?[^\s%]{1,100}+%"),
    Option("http|https|xh", r"-a [^\s:]{1,100}+:"),
    Option("lftp", r"-u [^\s,]{1,100}+,"),
    Option("curl", r"-u (?=[\w-]{16,400}+:(?!\S))", "API key", LONG, ":"),
    Option("curl", r"""-b ["']?[\w.-]{1,100}+=""", "cookie"),
    Option("nuget", f"-k{_GAP}", "API key"),
    Option("create secret", rf"""--from-literal{_GAP}["']?[\w.-]{{1,100}}+=""", "secret"),
)

_PUNCTUATION = b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


def _words_in(lowered: str) -> list[bytes]:
    # Bytes translate several times faster than text.
    return lowered.encode("ascii", "replace").replace(b"\\n", b" ").translate(_TO_SPACES).split()


def _by_first_word() -> dict[bytes, list[tuple[str, Form]]]:
    """One look-up for each word of a text is much quicker than one search for each keyword."""
    forms: dict[bytes, list[tuple[str, Form]]] = {}
    for form in _FORMS:
        for keyword in form.keywords:
            forms.setdefault(_words_in(keyword)[0], []).append((keyword, form))
    return forms


_BY_FIRST_WORD = _by_first_word()


def find_in_forms(text: str, lowered: str, *, has_names: bool) -> list[Secret]:
    first_words = sorted(_BY_FIRST_WORD.keys() & _words_in(lowered))
    candidates = [pair for word in first_words for pair in _BY_FIRST_WORD[word]]
    if has_names:
        candidates += [(keyword, form) for form in _WITH_A_NAME for keyword in form.keywords]
    forms = dict.fromkeys(form for keyword, form in candidates if keyword in lowered)
    return [secret for form in forms for secret in form.find(text)]
