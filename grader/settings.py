"""Every setting comes from the environment; docs/deployment.md describes each variable."""

import gc
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from grader import home

env = environ.Env()

# At Python's own 700, a fifth of a large refit or export goes on collections that free nothing.
gc.set_threshold(50_000)

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout keeps them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

GRADER_HOME = home.prepared(
    env.str("GRADER_HOME", "") or platformdirs.user_data_path("grader", appauthor=False)
)
GRADER_URL = env.str("GRADER_URL", "").rstrip("/")
if GRADER_URL and not GRADER_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("GRADER_URL must begin with https:// or http://.")
GRADER_ENCODER = env.str("GRADER_ENCODER", "")
GRADER_JUDGE_MODEL = env.str("GRADER_JUDGE_MODEL", "")
GRADER_SAMPLES = env.bool("GRADER_SAMPLES", True)
REDIS_URL = env.str("REDIS_URL", "")

DEBUG = False
SECRET_KEY = env.str("GRADER_SECRET_KEY", "") or home.stored_secret_key(GRADER_HOME)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "django_htmx",
    "ninja",
    "grader",
    "grader.accounts",
    "grader.jobs",
    "grader.projects",
    "grader.intake",
    "grader.judges",
    "grader.runs",
    "grader.review",
    "grader.reports",
    "grader.exports",
    "grader.api",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "grader.middleware.RefusalMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "grader.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "grader.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("GRADER_TIME_ZONE", "") or "UTC"
try:
    ZoneInfo(TIME_ZONE)
except KeyError, ValueError, OSError:
    raise ImproperlyConfigured("GRADER_TIME_ZONE must be a name such as Europe/Lisbon.") from None
USE_I18N = False

if database_url := env.str("DATABASE_URL", ""):
    if not database_url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL must look like postgres://USER:PASSWORD@HOST/NAME.")
    DATABASES = {"default": env.db_url("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": GRADER_HOME / "grader.sqlite3"}}
DATABASES["default"].update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Immediate transactions queue for the one writer; deferred ones fail when they meet it.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
    }
else:
    # The planner's defaults suit spinning disks and long queries: for one page it would sort a whole project.
    # A merge join bets that the marks end at an early item, and reads every item when one mark does not.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault(
        "options",
        "-c random_page_cost=1.1 -c max_parallel_workers_per_gather=0 -c jit=off -c enable_mergejoin=off",
    )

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
                "grader.projects.access.project_context",
            ],
            "builtins": ["django.templatetags.static", "grader.formatting"],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "projects:home"
LOGOUT_REDIRECT_URL = LOGIN_URL
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
# A school shares one address, so the address alone must not lock everyone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "grader.accounts.forms.attempted_username"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if GRADER_URL:
    ALLOWED_HOSTS.append(urlsplit(GRADER_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [GRADER_URL]
if GRADER_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Browsers share cookies between all ports of localhost.
SESSION_COOKIE_NAME = "grader_session"
CSRF_COOKIE_NAME = "grader_csrf"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 50 * 1024 * 1024

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:", "blob:"],
        # The hash of the empty string: Plotly adds an empty style element and fills it from script.
        "style-src": ["'self'", "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "grader.logs.DiscreetFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Their warnings quote what was asked for: one-time links, and passwords typed as user names.
    "loggers": {name: {"level": "ERROR"} for name in ("django", "axes", "waitress.queue")},
}
