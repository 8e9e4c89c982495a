interface:
  display_name: Deploy checklist
