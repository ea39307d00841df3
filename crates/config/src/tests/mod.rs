mod parsing;
mod schema;
