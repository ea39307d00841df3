mod parsing;
mod schema;
mod user_tables;
