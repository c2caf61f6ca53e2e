"""Settings come from CRASHMARK_* environment variables; docs/settings.md lists them."""

import hashlib
from pathlib import Path
from urllib.parse import urlsplit

import environ

from annotator.data_folder import data_folder, secret_key
from annotator.errors import CrashmarkError
from annotator.service_urls import bucket_options

env = environ.Env()
env.prefix = "CRASHMARK_"

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
DATA = data_folder()
SCRATCH = DATA / "scratch"

DEBUG = False
STORAGE_URL = env.str("STORAGE_URL", "")
if STORAGE_URL and not env.str("SECRET_KEY", ""):
    raise CrashmarkError("With CRASHMARK_STORAGE_URL, also set CRASHMARK_SECRET_KEY, to one value on every machine.")
SECRET_KEY = env.str("SECRET_KEY", "") or secret_key(DATA)

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PUBLIC_URL = env.str("URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("ALLOWED_HOSTS", default=[])]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Cookies ignore the port, so without its own name the demo would sign people out of their real installation.
SESSION_COOKIE_NAME = "crashmark_" + hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annotator.projects",
    "annotator.footage",
    "annotator.prefill",
    "annotator.records",
    "annotator.labeling",
    "annotator.review",
    "annotator.fnol",
    "annotator.releases",
    "annotator.pages",
]
MIDDLEWARE = [
    "annotator.server.middleware.observe",
    "annotator.server.middleware.content_security_policy",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotator.server.middleware.PagesNeedSignIn",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotator.urls"
APPEND_SLASH = False
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

EMBEDDED_DATABASE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA / "crashmark.sqlite3",
    "TEST": {"NAME": DATA / "test.sqlite3"},
    "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": "PRAGMA journal_mode=WAL"},
}
DATABASE_URL = env.str("DATABASE_URL", "")
if DATABASE_URL and not DATABASE_URL.startswith(("postgres://", "postgresql://")):
    raise CrashmarkError("CRASHMARK_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME.")
DATABASES: dict[str, dict] = {"default": env.db_url_config(DATABASE_URL) if DATABASE_URL else EMBEDDED_DATABASE}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASE_URL:
    # PostgreSQL would spend a second compiling the notice queue's query, which runs in a tenth of one.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("options", "-c jit=off")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BUCKET_OPTIONS = bucket_options(STORAGE_URL) if STORAGE_URL else {}
STORAGES = {
    "default": {"BACKEND": "annotator.bucket.BucketStorage", "OPTIONS": BUCKET_OPTIONS}
    if STORAGE_URL
    else {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": DATA / "files", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
FILE_UPLOAD_TEMP_DIR = SCRATCH

AUTH_USER_MODEL = "projects.User"
SESSION_ENGINE = "annotator.projects.sessions"
AUTHENTICATION_BACKENDS = ["annotator.projects.sessions.Accounts"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"

OIDC_ISSUER = env.str("OIDC_ISSUER", "").removesuffix("/.well-known/openid-configuration").rstrip("/")
OIDC_CLIENT_ID = env.str("OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("OIDC_CLIENT_SECRET", "")
OIDC_NAME = env.str("OIDC_NAME", "") or urlsplit(OIDC_ISSUER).hostname or ""
if bool(OIDC_ISSUER) != bool(OIDC_CLIENT_ID):
    raise CrashmarkError("Single sign-on needs both CRASHMARK_OIDC_ISSUER and CRASHMARK_OIDC_CLIENT_ID.")
if OIDC_ISSUER and not OIDC_ISSUER.startswith("https://") and urlsplit(OIDC_ISSUER).hostname not in LOOPBACK:
    raise CrashmarkError("CRASHMARK_OIDC_ISSUER must start with https://.")

TIME_ZONE = "UTC"
USE_I18N = False

# Named here because the lower layers may not import it.
PIPELINE = "annotator.pipeline"
DECODE_MEMORY_MB = env.int("DECODE_MEMORY_MB", 8192)
DECODE_STALL_SECONDS = env.int("DECODE_STALL_SECONDS", 600)
METRICS_TOKEN = env.str("METRICS_TOKEN", "")
REDIS_URL = env.str("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{DATA / 'broker.sqlite3'}"
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    if REDIS_URL
    else {"BACKEND": "channels.layers.InMemoryChannelLayer"}
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "api.authentication.TokenAuthentication",
        "api.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "api.negotiation.FirstRenderer",
    "DEFAULT_PAGINATION_CLASS": "api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "api.errors.explain",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Crashmark API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. Tokens are made on your account page.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "COMPONENT_SPLIT_REQUEST": True,
    # Enums stay inline, so two fields of one name never collide.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": env.str("LOG_FORMAT", "plain")}},
    "root": {"handlers": ["console"], "level": env.str("LOG_LEVEL", "WARNING").upper()},
    # Below WARNING these log URLs, which can hold a link's secret or a bucket's signature.
    "loggers": {"django.request": {"level": "ERROR"}}
    | {name: {"level": "WARNING"} for name in ("httpx", "httpx2", "httpcore", "botocore", "urllib3", "celery")},
}
