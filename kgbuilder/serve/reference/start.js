// Left to itself, Swagger UI has the description checked by an outside service.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", validatorUrl: null, deepLinking: true });
