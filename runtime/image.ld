/* The runtime image. The three fixed addresses are those of src/abi/memory_map.rs.
   The last two sections are placeholders, which the compiler replaces with a program. */
ENTRY(_start)

PHDRS {
  text PT_LOAD FILEHDR PHDRS FLAGS(5);
  data PT_LOAD FLAGS(6);
  state PT_LOAD FLAGS(6);
  stack PT_GNU_STACK FLAGS(6);
  program_data PT_LOAD FLAGS(4);
  program_text PT_LOAD FLAGS(5);
}

SECTIONS {
  . = 0x200000 + SIZEOF_HEADERS;
  .text : { *(.text .text.*) } :text
  .rodata : { *(.rodata .rodata.*) *(.data.rel.ro .data.rel.ro.*) *(.got .got.*) } :text
  .eh_frame_hdr : { *(.eh_frame_hdr) } :text
  .eh_frame : { KEEP(*(.eh_frame)) } :text
  . = ALIGN(0x1000);
  .data : { *(.data .data.*) QUAD(0) } :data
  .bss : { *(.bss .bss.*) } :data
  .garter.state 0x800000 : { KEEP(*(.garter.state)) } :state
  .garter.arguments 0x801000 (NOLOAD) : { . += 0x9000; } :state
  .garter.data 0x1000000 : { QUAD(0) } :program_data
  .garter.text 0x40000000 : { QUAD(0) } :program_text
  /DISCARD/ : { *(.comment) *(.debug_aranges) *(.debug_pubnames) *(.debug_pubtypes) *(.gcc_except_table*) }
}
