const reference = document.getElementById("reference");

// Left at its default, Swagger UI would send the schema's address to an outside validator.
SwaggerUIBundle({ domNode: reference, url: reference.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: -1, syntaxHighlight: false });

// Swagger UI's own dark colours hang on this class.
const dark = matchMedia("(prefers-color-scheme: dark)");
const follow = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", follow);
follow();
