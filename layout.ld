/* Code that a shell does not need before its first turn, kept apart from the rest. Linux maps a program in
   blocks of 64 KiB, so this shortens the start and spares memory. A stale name costs only that. */
SECTIONS {
  .text.later : {
    *(.text.*codexa*harness* .text.*codexa*diagnose* .text.*codexa*store* .text.*codexa*[.0-9]event[.0-9]*)
    *(.text.*codexa*cli*evidence* .text.*codexa*cli*structured* .text.*codexa*cli*knowledge*)
    *(.text.*codexa*cli*setup* .text.*codexa*cli*sessions* .text.*codexa*cli*exec*)
    *(.text.*codexa*agent*acp* .text.*codexa*agent*claude* .text.*codexa*agent*local* .text.*codexa*conversation*)
    *(.text.*codexa*session*turn* .text.*codexa*session*exchange* .text.*codexa*session*resume*)
    *(.text.*codexa*repl*commands* .text.*codexa*term*markdown* .text.*codexa*term*transcript*)
    *(.text.*agent_client_protocol* .text.*serde_with* .text.*serde..private* .text.*serde_core*2de*)
    *(.text.*jsonschema* .text.*referencing* .text.*fluent_uri* .text.*num_bigint* .text.*data_encoding*)
    *(.text.*regex* .text.*aho_corasick* .text.*globset* .text._ZN6ignore* .text.*walkdir* .text.*similar*)
    *(.text.*rusqlite* .text.*syntect* .text.*jiff* .text.*clap_complete* .text.*toml_edit*)
    *(.text.*self_update* .text.*flate2* .text.*miniz* .text._ZN3tar* .text.*gimli* .text.*demangle*)
    *(.text.*wayland* .text.*wl_clipboard* .text.*x11rb* .text.*arboard* .text.*tree_magic*)
    *(.text.*reqwest* .text.*hyper* .text._ZN4http* .text._ZN3url* .text.*idna* .text.*codexa*update*registry*)
    *(.text._ZN2h2* .text.*h2..* .text.*webpki* .text._ZN6rustls* .text.*$rustls..*)
  }
} INSERT AFTER .text;
