package PerCUDA::Minimal;

# GPU memory by hand, in the calling forms of CUDA::Minimal. Minimal.pod is the manual.

use v5.36;
use experimental 'builtin';

## no critic (ProhibitAutomaticExportation, RequireArgUnpacking)
# As in CUDA::Minimal, all is exported, and some functions change their arguments.

use builtin          qw(blessed created_as_number);
use Exporter         qw(import);
use PerCUDA::CUDA    ();
use PerCUDA::Support qw(fail);

our %EXPORT_TAGS = (
    memory => [qw(Malloc MallocFrom Transfer Free)],
    util   => [qw(SetSize Sizeof)],
    sync   => [qw(ThreadSynchronize)],
    error  => [qw(GetLastError PeekAtLastError ThereAreCudaErrors)],
);
our @EXPORT = map { @$_ } values %EXPORT_TAGS;

my $NO_ERROR = 'no error';

sub Malloc :prototype($) {
    fail('Malloc is called in void context, so its memory could never be freed') if !defined wantarray;
    return PerCUDA::Glue::allocate_on_device(
        created_as_number($_[0]) ? count_in($_[0], 'the size') : Sizeof($_[0]));
}

sub MallocFrom :prototype($) {
    fail('MallocFrom is called in void context, so its memory could never be freed') if !defined wantarray;
    fail('MallocFrom takes a packed string, not a number', help => 'Malloc takes a size')
      if created_as_number($_[0]);
    my $pointer = Malloc($_[0]);
    Transfer($_[0], $pointer);
    return $pointer;
}

# One bad pointer does not keep the others from being freed.
sub Free {
    my @errors;
    local $@ = q{};
    for my $pointer (grep { defined } @_) {
        eval { free_one($pointer); 1 } or push @errors, $@;
    }
    die $errors[0] if @errors;    ## no critic (RequireCarping): it has its place already
    return;
}

sub free_one {
    return $_[0]->free_dev_memory if has_method($_[0], 'free_dev_memory');
    my $address = count_in(address_or_self($_[0]), 'a device pointer');
    PerCUDA::Glue::free_on_device($address) if $address;
    $_[0] = 0                               if !ref $_[0] && !Internals::SvREADONLY($_[0]);
    return;
}

sub Transfer :prototype($$;$$) {
    my ($source, $target) = map { has_method($_, 'get_dev_ptr') ? \scalar $_->get_dev_ptr : \$_ } @_[ 0, 1 ];
    my @part = @_[ 2 .. $#_ ];
    if (blessed $$source || blessed $$target) {
        my ($host, $method, $other) =
          blessed $$source ? ($$source, 'send_to', $target) : ($$target, 'get_from', $source);
        fail(sprintf 'Transfer cannot use a %s, which has no method get_dev_ptr or %s', ref $host, $method)
          if !$host->can($method);
        $host->$method($$other, @part);
    } else {
        transfer_bytes($source, $target, @part);
    }
    return;
}

# Each side is a reference to a device pointer or to a packed string.
sub transfer_bytes ($source, $target, $bytes = undef, $offset = undef) {
    ($bytes, $offset) = (count_in($bytes // 0, 'the number of bytes'), count_in($offset // 0, 'the offset'));
    my @strings = grep { !created_as_number($$_) } $source, $target;
    fail('Transfer needs a device pointer, but both its source and its target are strings') if @strings == 2;
    count_in($$_, 'a device pointer') for grep { created_as_number($$_) } $source, $target;
    if (!@strings) {
        fail('Transfer between two device pointers needs the number of bytes') if !$bytes;
        fail('Transfer between two device pointers takes no offset', help => 'add it to the pointer')
          if $offset;
        return PerCUDA::Glue::transfer($$source, $$target, $bytes, 0);
    }

    my $length = Sizeof(${ $strings[0] });
    my $room   = $length - $offset;
    fail("the offset $offset is past the end of the packed string, which has $length bytes") if $room < 0;
    if ($bytes > $room) {
        fail(
            "cannot transfer $bytes bytes: the packed string has only $room"
              . ($offset ? ' from the offset on' : q{}),
            help => 'SetSize makes a string longer'
        );
    }
    fail('the target of Transfer is an empty string', help => 'give it its length with SetSize')
      if $length == 0 && $strings[0] == $target && $$source;
    utf8::downgrade(${ $strings[0] }) if utf8::is_utf8(${ $strings[0] });
    return PerCUDA::Glue::transfer($$source, $$target, $bytes || $room, $offset);
}

sub Sizeof :prototype($;$) {
    return size_of_items(@_)                                     if @_ > 1;
    return $_[0]->nelem * PDL::Core::howbig($_[0]->get_datatype) if blessed $_[0] && $_[0]->isa('PDL');
    return $_[0]->nbytes                                         if has_method($_[0], 'nbytes');
    fail('expected a packed string, but got ' . (ref $_[0] ? 'a reference to ' . ref $_[0] : 'undef'))
      if ref $_[0] || !defined $_[0];
    fail('the packed string holds characters that are not bytes')
      if utf8::is_utf8($_[0]) && $_[0] =~ /[^\x00-\xff]/x;
    return length $_[0];
}

sub size_of_items ($type, $count) {
    local $@ = q{};
    my $size = $type eq 'f16' ? 2 : eval { length pack $type, 0 };
    fail("'$type' is not a type of `pack`", help => 'the type comes first, as in Sizeof(d => 20)') if !$size;
    return $size * count_in($count, 'the number of items');
}

sub SetSize :prototype($$;$) {
    my @size = @_[ 1 .. $#_ ];
    my @spec = ($size[0] // q{}) =~ /\A ([0-9]+) \s* ([[:alpha:]] \S*) \z/x;
    @size = reverse @spec if @spec && @size == 1;
    my $bytes = @size > 1 ? size_of_items(@size) : count_in($size[0], 'the size');
    return resize_ndarray($_[0], $bytes) if blessed $_[0] && $_[0]->isa('PDL');
    if (has_method($_[0], 'nbytes')) {
        $_[0]->nbytes($bytes);
        return $bytes;
    }
    my $missing = $bytes - Sizeof($_[0] //= q{});
    $_[0] = $missing < 0 ? substr $_[0], 0, $bytes : $_[0] . "\0" x $missing;
    return $bytes;
}

# It keeps its type, and its shape too if it has that size already.
sub resize_ndarray ($ndarray, $bytes) {
    my $size = PDL::Core::howbig($ndarray->get_datatype);
    fail(sprintf '%d bytes are no whole number of elements of type %s', $bytes, $ndarray->type) if $bytes % $size;
    return $bytes if !$ndarray->isnull && $bytes == Sizeof($ndarray);
    if ($ndarray->isnull) {
        $ndarray .= PDL->zeroes($ndarray->type, $bytes / $size);
    } else {
        $ndarray->reshape($bytes / $size);
    }
    return $bytes;
}

sub ThreadSynchronize :prototype() () {
    PerCUDA::Glue::device_trouble();
    return;
}

sub GetLastError :prototype()       () { return error_text(1) }
sub PeekAtLastError :prototype()    () { return error_text(0) }
sub ThereAreCudaErrors :prototype() () { return error_text(0) ne $NO_ERROR }

sub error_text ($clear) {
    return PerCUDA::CUDA::last_error($clear) // PerCUDA::Glue::device_trouble() // $NO_ERROR;
}

sub has_method { return blessed $_[0] && $_[0]->can($_[1]) }

sub address_or_self ($value) { return has_method($value, 'get_dev_ptr') ? $value->get_dev_ptr : $value }

# Arithmetic on a pointer may leave it a double, which prints with an exponent.
sub count_in ($value, $what) {
    my $is_number = created_as_number($value) || ($value // q{}) =~ /\A [0-9]+ \z/x;
    return 0 + $value if $is_number && $value >= 0 && $value == int $value && $value < 2**63;
    my $given = $is_number ? $value : ref $value ? 'a reference' : defined $value ? 'a string' : 'undef';
    return fail("$what must be a whole number that is not negative, but it is $given");
}

# The string of a copy is safe to use, whatever the ndarray is a view of.
sub PDL::send_to ($ndarray, $target, @part) {
    my $copy = $ndarray->copy;
    &Transfer(${ $copy->get_dataref }, $target, @part);
    return $ndarray;
}

sub PDL::get_from ($ndarray, $source, @part) {
    my $copy = $ndarray->copy;
    &Transfer($source, ${ $copy->get_dataref }, @part);
    $copy->upd_data;
    $ndarray .= $copy;
    return $ndarray;
}

1;
